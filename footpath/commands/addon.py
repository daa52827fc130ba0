from pathlib import Path


def addon() -> None:
    """Print the path of the script for `mitmdump -s`."""
    print(Path(__file__).parents[1] / "serve" / "mitmdump_script.py")
