"""The parts that the models' grammars share: styled text, HTML, tables and blocks."""
