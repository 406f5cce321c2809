<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% set width = 9638 %}
{% set paragraph_styles = {
    "title": "Title", "heading": "Heading1", "subheading": "Heading2", "body": "Normal", "notice": "Notice",
    "quotation": "Quote", "code": "Code", "source": "Bibliography"} %}
{% set span_styles = {"strong": "Strong", "emphasis": "Emphasis", "code": "InlineCode", "detail": "Detail"} %}
{% set regions = {"zh": "zh-CN", "ja": "ja-JP", "ko": "ko-KR"} %}
{% macro paragraph(own, style="", listing=0) %}
{% set is_right_to_left, east_asian = own.is_right_to_left, east_asian_language(own.text, language) %}
<w:p><w:pPr><w:pStyle w:val="{{ style or paragraph_styles[own.role] }}"/>
{%- if listing %}<w:numPr><w:ilvl w:val="0"/><w:numId w:val="{{ listing }}"/></w:numPr>{% endif %}
{% if is_right_to_left %}<w:bidi/>{% endif %}</w:pPr>
{%- if own.source %}<w:bookmarkStart w:id="{{ own.source }}" w:name="source_{{ own.source }}"/><w:bookmarkEnd w:id="{{ own.source }}"/>{% endif %}
{% for span in own.spans %}
{% set span_style = "Hyperlink" if span.link or span.source else span_styles.get(span.style) %}
{% if span.link %}<w:hyperlink r:id="{{ links[span.link] }}">{% elif span.source %}<w:hyperlink w:anchor="source_{{ span.source }}">{% endif %}
{% for runs_right_to_left, text in by_direction(span, is_right_to_left) %}
<w:r><w:rPr>{% if span_style %}<w:rStyle w:val="{{ span_style }}"/>{% endif %}{% if runs_right_to_left %}<w:rtl/>{% endif %}
{% if east_asian %}<w:lang w:eastAsia="{{ regions[east_asian] }}"/>{% endif %}</w:rPr>
{%- for line in text.split("\n") %}{% if not loop.first %}<w:br/>{% endif %}<w:t xml:space="preserve">{{ line }}</w:t>{% endfor %}</w:r>
{%- endfor %}
{% if span.link or span.source %}</w:hyperlink>{% endif %}
{% endfor %}</w:p>
{% endmacro %}
{% macro table(grid) %}
<w:tbl><w:tblPr><w:tblStyle w:val="TableGrid"/>{% if grid.is_right_to_left %}<w:bidiVisual/>{% endif %}
<w:tblW w:w="{{ width }}" w:type="dxa"/><w:tblLayout w:type="fixed"/></w:tblPr>
{% set shares = grid.shares %}
<w:tblGrid>{% for share in shares %}<w:gridCol w:w="{{ (share * width) | int }}"/>{% endfor %}</w:tblGrid>
{% for row in [grid.header] + grid.rows %}
{% set is_header = loop.first %}
<w:tr>{% if is_header %}<w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>{% endif %}
{% for cell in row %}
<w:tc><w:tcPr><w:tcW w:w="{{ (shares[loop.index0] * width) | int }}" w:type="dxa"/>{% if is_header %}<w:shd w:val="clear" w:color="auto" w:fill="F2F2F2"/>{% endif %}</w:tcPr>{{ paragraph(cell, "TableText") }}</w:tc>
{% endfor %}
</w:tr>
{% endfor %}
</w:tbl>
{# Word joins two tables that touch. #}
<w:p><w:pPr><w:spacing w:after="0" w:line="160" w:lineRule="exact"/></w:pPr></w:p>
{% endmacro %}
<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><w:body>
{% for number, element in elements %}
{% if number in listings %}
{% for item in element.items %}{{ paragraph(item, "ListParagraph", number) }}{% endfor %}
{% elif number in grids %}
{{ table(element) }}
{% else %}
{{ paragraph(element) }}
{% endif %}
{% endfor %}
<w:sectPr><w:footerReference w:type="default" r:id="footer"/><w:pgSz w:w="11906" w:h="16838"/>
<w:pgMar w:top="1247" w:right="1134" w:bottom="1247" w:left="1134" w:header="624" w:footer="624" w:gutter="0"/></w:sectPr>
</w:body></w:document>
