"""A view is how a panel places rows. Gates, groups, zooming and exports need no more than what both kinds have:

`kind`, `space`, `coordinates(chunk)`, `window(sample)` and `heaviest()`.
"""

from iec_tui.maps.map import Map
from iec_tui.projection import Projection

View = Projection | Map
