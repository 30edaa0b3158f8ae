"""The `salmon-2019` chapter: what the paper reports, and our findings beside it."""
