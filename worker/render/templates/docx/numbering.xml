<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<w:numbering xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
{% for number, listing in listings.items() %}
<w:abstractNum w:abstractNumId="{{ number }}"><w:multiLevelType w:val="singleLevel"/>
<w:lvl w:ilvl="0"><w:start w:val="{{ listing.first_number or 1 }}"/>
{% if listing.first_number %}
<w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/>
{% else %}
<w:numFmt w:val="bullet"/><w:lvlText w:val="•"/>
{% endif %}
<w:pPr><w:ind w:left="480" w:hanging="360"/></w:pPr></w:lvl>
</w:abstractNum>
{% endfor %}
{% for number in listings %}
<w:num w:numId="{{ number }}"><w:abstractNumId w:val="{{ number }}"/></w:num>
{% endfor %}
</w:numbering>
