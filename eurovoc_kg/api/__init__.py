"""The Python API, a module for each area. The command line is a thin door onto it."""

from eurovoc_kg.api.auditing import Auditing
from eurovoc_kg.api.building import Building
from eurovoc_kg.api.checking import Checking
from eurovoc_kg.api.documents import Documents
from eurovoc_kg.api.harvesting import Harvesting
from eurovoc_kg.api.indexing import Indexing
from eurovoc_kg.api.linking import Linking
from eurovoc_kg.api.mapmaking import Mapmaking
from eurovoc_kg.api.monitoring import Monitoring
from eurovoc_kg.api.profiling import Profiling
from eurovoc_kg.api.relating import Relating
from eurovoc_kg.api.reviewing import Reviewing
from eurovoc_kg.api.searching import Searching


class KnowledgeGraph(
    Building,
    Checking,
    Linking,
    Documents,
    Harvesting,
    Monitoring,
    Profiling,
    Searching,
    Mapmaking,
    Reviewing,
    Indexing,
    Auditing,
    Relating,
):
    """A workspace: a thesaurus, documents, and all that was computed from them.

    A call that writes publishes all of its work at once or nothing. Keyword `settings` are the
    fields of `Settings`; the workspace remembers them.
    """
