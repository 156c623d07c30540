SUPPORTED: list[str]
CHOSEN: str
