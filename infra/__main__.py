"""What `make up` and `make down` run."""

import click

from infra import services
from infra.settings import login_file
from nameguess.cli import Reporting
from nameguess.store.database import Store


@click.group(cls=Reporting)
def main() -> None:
    """Run a Prefect server and a worker on this machine."""


@main.command()
@click.option("--port", type=click.IntRange(1, 65535), default=4200, show_default=True)
def up(port: int) -> None:
    """Start them, and deploy prefect.yaml."""
    store = Store()
    click.echo("Starting Prefect and deploying prefect.yaml...")
    click.echo(f"Open http://127.0.0.1:{services.up(store, port)} and log in with the line in {login_file(store)}")


@main.command()
def down() -> None:
    """Stop them, and any flow that the worker is running."""
    click.echo("Stopped." if services.down(Store()) else "Nothing was running.")


if __name__ == "__main__":
    main(prog_name="python -m infra")
