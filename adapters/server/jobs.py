"""The explicit list of what a server does between requests. Every replica runs all of it."""

from contextlib import AbstractAsyncContextManager

from handoff.adapters.outbound import notifications
from handoff.adapters.outbound.delivery import job as delivery
from handoff.adapters.outbound.language_model import connect_model
from handoff.gateway.admin import retention
from handoff.gateway.app import Gateway
from handoff.gateway.engine.jobs import BackgroundJob, running_jobs
from handoff.gateway.handoffs import indexing
from handoff.gateway.memory.archive import ARCHIVING
from handoff.gateway.memory.assist import EMBEDDING
from handoff.gateway.memory.reflect import CONSOLIDATION


def background_jobs(gateway: Gateway) -> AbstractAsyncContextManager[None]:
    connect_model(gateway)
    return running_jobs(
        gateway,
        BackgroundJob(Gateway.sweep),
        BackgroundJob(lambda gateway: gateway.follow_up(indexing.catch_up), every=10),
        BackgroundJob(delivery.run),
        notifications.SENDING,
        notifications.TIDYING,
        retention.job(gateway.settings),
        CONSOLIDATION,
        EMBEDDING,
        ARCHIVING,
    )
