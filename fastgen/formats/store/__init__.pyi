from .whole import in_parts as in_parts
from .whole import inspect as inspect
from .whole import read as read
from .whole import write as write
