"""Cellar's codes for the types of act, and the plain names that stand for several of them."""

import re
from difflib import get_close_matches

from eurovoc_kg.base.errors import InputError, not_one_of

# The groups follow those of the R package eurlex.
_CODES = {
    "regulation": "REG REG_DEL REG_FINANC REG_IMPL",
    "directive": "DIR DIR_DEL DIR_IMPL",
    "decision": "DEC DEC_DEL DEC_ENTSCHEID DEC_FRAMW DEC_IMPL DEC_NC JOINT_DEC",
    "recommendation": "RECO RECO_DEC RECO_DIR RECO_DRAFT RECO_OPIN RECO_RECO RECO_REG RECO_RES",
    "agreement": "ACT_ADOPT_INTERNATION AGREE_AMEND AGREE_INTERNATION AGREE_PROT ARRANG "
    "CONVENTION DEC_ADOPT_INTERNATION EXCH_LET MEMORANDUM_UNDERST PROT RECO_ADOPT_INTERNATION "
    "REG_ADOPT_INTERNATION",
    "case-law": "GARNISHEE_ORDER INFO_JUDICIAL JUDG JUDG_EXTRACT OPIN_AG OPIN_JUR ORDER RULING "
    "THIRDPARTY_PROCEED VIEW_AG",
    "judgment": "JUDG JUDG_EXTRACT",
    "national-measure": "MEAS_NATION_IMPL",
    "proposal": "ACT_DEL_DRAFT ACT_DRAFT ACT_IMPL_DRAFT AGREE_EUMS_DRAFT AGREE_INTERINSTIT_DRAFT "
    "AGREE_INTERNATION_DRAFT AGREE_UBEREINKOM_DRAFT AMEND_PROP AMEND_PROP_DEC AMEND_PROP_DIR "
    "AMEND_PROP_REG BUDGET_DRAFT BUDGET_DRAFT_PRELIM BUDGET_DRAFT_PRELIM_SUPPL "
    "BUDGET_DRAFT_SUPPL_AMEND COMMUNIC_DRAFT DECLAR_DRAFT DEC_DEL_DRAFT DEC_DRAFT DEC_FRAMW_DRAFT "
    "DEC_IMPL_DRAFT DIR_DEL_DRAFT DIR_DRAFT DIR_IMPL_DRAFT JOINT_ACTION_DRAFT JOINT_PROP_ACTION "
    "JOINT_PROP_DEC JOINT_PROP_DIR JOINT_PROP_REG PROP_AMEND PROP_DEC PROP_DECLAR PROP_DEC_FRAMW "
    "PROP_DEC_IMPL PROP_DEC_NO_ADDRESSEE PROP_DIR PROP_DIR_IMPL PROP_DRAFT PROP_OPIN PROP_RECO "
    "PROP_REG PROP_REG_IMPL PROP_RES PROT_DRAFT RECO_DRAFT REG_DEL_DRAFT REG_DRAFT REG_IMPL_DRAFT "
    "RES_DRAFT",
}


def type_codes(written: str) -> list[str]:
    """All the codes of a plain name, or else the one code that is written."""
    name, code = written.strip().lower().removesuffix("s"), written.strip().upper()
    if name in _CODES:
        return _CODES[name].split()
    # Cellar answers a misspelt name with an empty list.
    if get_close_matches(name, _CODES, cutoff=0.8):
        raise not_one_of("type of act", written, _CODES)
    if not re.fullmatch("[A-Z][A-Z0-9_]*", code):
        raise InputError(
            f"{written!r} is not a type of act. Write a code such as REG_IMPL, "
            f"or one of {', '.join(_CODES)}."
        )
    return [code]
