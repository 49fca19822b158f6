"""The current release of EuroVoc, as Cellar lists it."""

import logging
import re

from eurovoc_kg.sources import downloads
from eurovoc_kg.sources.cellar import IRI_BASE, at_service
from eurovoc_kg.sources.cellar.catalogue import Catalogue

logger = logging.getLogger(__name__)

_RELEASES = f"""SELECT DISTINCT ?date ?version ?core WHERE {{
  ?eurovoc owl:sameAs <{IRI_BASE}/resource/dataset/eurovoc> .
  ?work cdm:work_is_member_of_complex_work ?eurovoc ;
        cdm:work_date_document ?date ; cdm:work_dataset_version ?version .
  ?expression cdm:expression_belongs_to_work ?work .
  ?core cdm:manifestation_manifests_expression ?expression ; cdm:manifestation_type ?format .
  FILTER(UCASE(STR(?format)) = "SKOS_CORE")
}}"""


def current_eurovoc() -> downloads.Download:
    """The newest SKOS Core file; the one with a known checksum, unless Cellar lists a later one."""
    releases = [(x["date"][:10], x["version"], x["core"]) for x in Catalogue().select(_RELEASES)]
    if not releases:
        name = downloads.EUROVOC.file_name
        logger.warning("Cellar lists no release of EuroVoc. Using %s, which may be older.", name)
        return downloads.EUROVOC
    day, version, core = max(releases)
    if day <= downloads.EUROVOC_DATE:
        return downloads.EUROVOC
    name = re.sub(r"[^\w.]+", "-", f"eurovoc {day} {version} skos-core.zip", flags=re.ASCII)
    address = at_service(f"{core}/DOC_1")
    # Releases differ little in size.
    return downloads.Download(name, address, size=downloads.EUROVOC.size, is_mirrored=False)
