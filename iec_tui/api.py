from iec_tui.exploration.exploration import Exploration
from iec_tui.data.load import *
def load(source): return read_table(origin_of(inputs_of(source),Reading(),None,None,True))
