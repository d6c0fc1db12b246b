import sys

from wellkept._hooks.options import HookOptions
from wellkept._resident.process import run_resident

run_resident(HookOptions.parse(sys.argv[1:]))
