"""Every endpoint under /v1. A test fails if a store gains a method that has none."""

from wellkept._server.endpoints import admin, conversation, experience, knowledge, tools

ENDPOINTS = tuple(
    one
    for module in (conversation, knowledge, experience, tools, admin)
    for one in module.ENDPOINTS
)
