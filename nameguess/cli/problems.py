"""Report the inputs that cannot be read, and go on with the rest."""

from nameguess.cli.printing import tell
from nameguess.errors import NameguessError


class Problems(list[NameguessError]):
    def report(self, error: NameguessError) -> None:
        self.append(error)
        tell(f"Error: {error}")
