from wellkept._tools.operation import Operation

OPERATIONS: tuple[Operation, ...] = ()
