<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
{% for part in ["styles", "numbering", "settings", "footer"] %}
<Relationship Id="{{ part }}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{{ part }}" Target="{{ part }}.xml"/>
{% endfor %}
{% for link, name in links.items() %}
<Relationship Id="{{ name }}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/hyperlink" Target="{{ link }}" TargetMode="External"/>
{% endfor %}
</Relationships>
