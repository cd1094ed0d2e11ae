from .table import load as load
from .table import save as save
