"""`harness failures`: campaigns that observe a failure rate, plainly or by tilting."""
