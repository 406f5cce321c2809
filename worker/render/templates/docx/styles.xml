<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% macro size(half_points) %}<w:sz w:val="{{ half_points }}"/><w:szCs w:val="{{ half_points }}"/>{% endmacro %}
{% macro style(type, id, name) %}
<w:style w:type="{{ type }}" w:styleId="{{ id }}"><w:name w:val="{{ name }}"/>
{% if type == "paragraph" %}<w:basedOn w:val="Normal"/>{% endif %}<w:qFormat/>{{ caller() }}</w:style>
{% endmacro %}
{% set monospace %}<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/>{% endset %}
<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:docDefaults>
<w:rPrDefault><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Arial"/>{{ size(21) }}<w:lang w:val="{{ language }}"/></w:rPr></w:rPrDefault>
<w:pPrDefault><w:pPr><w:spacing w:after="120" w:line="264" w:lineRule="auto"/></w:pPr></w:pPrDefault>
</w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/><w:pPr><w:widowControl/></w:pPr></w:style>
{% call style("paragraph", "Title", "Title") %}<w:rPr><w:b/><w:bCs/>{{ size(26 if title | length > 160 else 36) }}</w:rPr>{% endcall %}
{% for level, half_points in [(1, 28), (2, 23)] %}
{% call style("paragraph", "Heading%d" % level, "heading %d" % level) %}
<w:pPr><w:keepNext/><w:spacing w:before="{{ 400 - 100 * level }}" w:after="100"/><w:outlineLvl w:val="{{ level - 1 }}"/></w:pPr>
<w:rPr><w:b/><w:bCs/>{{ size(half_points) }}</w:rPr>
{% endcall %}
{% endfor %}
{% call style("paragraph", "ListParagraph", "List Paragraph") %}<w:pPr><w:spacing w:after="60"/></w:pPr>{% endcall %}
{% call style("paragraph", "Notice", "Notice") %}<w:pPr><w:shd w:val="clear" w:color="auto" w:fill="FDF3DC"/></w:pPr>{% endcall %}
{% call style("paragraph", "Quote", "Quote") %}<w:pPr><w:ind w:left="480"/></w:pPr>{% endcall %}
{% call style("paragraph", "Code", "Code") %}
<w:pPr><w:keepNext/><w:shd w:val="clear" w:color="auto" w:fill="F2F2F2"/><w:spacing w:after="40" w:line="240" w:lineRule="auto"/></w:pPr>
<w:rPr>{{ monospace }}<w:noProof/>{{ size(18) }}</w:rPr>
{% endcall %}
{% call style("paragraph", "Bibliography", "Bibliography") %}<w:pPr><w:ind w:left="360" w:hanging="360"/></w:pPr>{% endcall %}
{% call style("paragraph", "TableText", "Table Text") %}<w:pPr><w:spacing w:before="40" w:after="40" w:line="240" w:lineRule="auto"/></w:pPr><w:rPr>{{ size(18) }}</w:rPr>{% endcall %}
{% call style("character", "Strong", "Strong") %}<w:rPr><w:b/><w:bCs/></w:rPr>{% endcall %}
{% call style("character", "Emphasis", "Emphasis") %}<w:rPr><w:i/><w:iCs/></w:rPr>{% endcall %}
{% call style("character", "InlineCode", "Inline Code") %}<w:rPr>{{ monospace }}<w:noProof/></w:rPr>{% endcall %}
{% call style("character", "Detail", "Detail") %}<w:rPr><w:color w:val="666666"/>{{ size(17) }}</w:rPr>{% endcall %}
{% call style("character", "Hyperlink", "Hyperlink") %}<w:rPr><w:color w:val="1A56A0"/></w:rPr>{% endcall %}
{% call style("table", "TableGrid", "Table Grid") %}
<w:tblPr><w:tblBorders>
{% for side in ["top", "left", "bottom", "right", "insideH", "insideV"] %}<w:{{ side }} w:val="single" w:sz="4" w:space="0" w:color="BBBBBB"/>{% endfor %}
</w:tblBorders><w:tblCellMar><w:left w:w="80" w:type="dxa"/><w:right w:w="80" w:type="dxa"/></w:tblCellMar></w:tblPr>
{% endcall %}
</w:styles>
