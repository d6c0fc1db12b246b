from wellkept._runtime.runtime import Runtime


def install_learning(runtime: Runtime) -> None:
    """Register the hooks and job handlers that use the chat model."""
