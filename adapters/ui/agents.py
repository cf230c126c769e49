from handoff.adapters.ui.section import Section

section = Section()
