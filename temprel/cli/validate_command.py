"""``temprel validate``."""

import click


@click.command(short_help="Check that a dataset is intact.")
@click.argument("data", default="temprel-data")
def command(data: str) -> None:
    """Check the hashes, schema, items and videos of DATA: a folder, org/name[@tag] or a JSONL file.

    The exit status is 1 if anything is wrong.
    """
    from temprel.splits.validation import validate
    from temprel.tables import plural

    result = validate(data)
    for problem in result.problems:
        click.echo(problem)
    if not result.ok:
        shown = f"; the first {len(result.problems)} are shown" if result.problem_count > len(result.problems) else ""
        raise click.ClickException(f"{data} has {plural(result.problem_count, 'problem')}{shown}.")
    click.echo(f"{data} is intact: {plural(result.files, 'file')}, {plural(result.items, 'item')}.")
