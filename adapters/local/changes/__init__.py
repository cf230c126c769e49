"""Carrying uncommitted work and unpushed commits from one checkout to another."""
