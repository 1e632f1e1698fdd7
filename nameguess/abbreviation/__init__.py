"""Chinese abbreviation dictionaries: from 北京大学 to 北大 (Zhang et al., 2012)."""

from nameguess.files import ASSETS

SHIPPED = ASSETS / "abbreviation"
