"""Report the inputs that cannot be read, and go on with the rest."""

import click

from nameguess.errors import NameguessError


class Problems(list[NameguessError]):
    def report(self, error: NameguessError) -> None:
        self.append(error)
        tell(f"Error: {error}")


def tell(*notes: str) -> None:
    """Each note on one line of standard error."""
    from nameguess.schema.writers.listing import harmless

    for note in notes:
        click.echo(harmless(note), err=True)
