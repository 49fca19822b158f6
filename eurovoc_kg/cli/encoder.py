"""The command that gets a sentence encoder's files."""

from typing import Annotated

from typer import Argument, Option, Typer

from eurovoc_kg.cli.terminal import note

commands = Typer()


@commands.command()
def fetch_encoder(
    name: Annotated[str, Argument(help="A model on the Hugging Face hub, or a folder with one.")],
    revision: Annotated[str | None, Option(help="The revision that a trained model needs.")] = None,
) -> None:
    """Get the sentence encoder that a trained model needs.

    Example: eurovoc-kg fetch-encoder sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    """
    from eurovoc_kg.text.encoder import Encoder

    encoder = Encoder.fetch(name, revision)
    note(f"{encoder.name} is ready, in revision {encoder.revision}.")
