"""Markdown output for benchmark results."""


def print_table(header, rows):
    """Print a Markdown table, with floats rounded to three decimals."""
    print(_format_row(header))
    print("|---" * len(header) + "|")
    for row in rows:
        print(_format_row(row))
    print(flush=True)


def _format_row(row):
    cells = [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row]
    return f"| {' | '.join(cells)} |"
