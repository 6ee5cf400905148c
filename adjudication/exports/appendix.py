"""On paper nothing folds away, so tables that would bury the findings move to the end."""

from dataclasses import replace

from adjudication.exports.blocks import Block, Heading, Paragraph, Run, TableBlock, plain

LONGEST_IN_PLACE = 60  # rows


def with_appendix(blocks: list[Block]) -> list[Block]:
    body: list[Block] = []
    appendix: list[Block] = []
    heading = label = ""
    for block in blocks:
        if isinstance(block, Heading) and block.level <= 3:
            heading, label = plain(block.text), ""
        elif isinstance(block, Paragraph) and block.style == "label":
            label = plain(block.text)
        if isinstance(block, TableBlock) and block.rows - block.header_rows > LONGEST_IN_PLACE:
            name = f"A{len(appendix) // 2 + 1}"
            title = " · ".join(filter(None, [heading, plain(block.caption) or label]))
            appendix += [Heading(3, (Run(f"{name}. {title}"),)), replace(block, caption=())]
            block = Paragraph((Run(f"The table is in the appendix, as {name}."),))
        body.append(block)
    return [*body, Heading(2, (Run("Appendix: long tables"),)), *appendix] if appendix else body
