"""One module a step. `SetupService` lists them in their order."""
