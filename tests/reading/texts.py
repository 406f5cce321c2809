"""A document in each text format, with all that its reader knows of."""

HTML = """<!doctype html><html><head><meta charset="utf-8"><title>Lock rules</title>
<meta name="author" content="Harbour Office"><meta name="date" content="2024-03-05">
<style>.was, p > .old { color: red; text-decoration: line-through } .up { vertical-align: super }</style></head>
<body><nav><a href="/">Home</a></nav><main><h1>Lock rules</h1><p>Version 2.1</p>
<p>A pass costs <span class="was">190</span> 140 euros, and the basin holds 10<span class="up">6</span> litres of
H<sub>2</sub>O. It had 37<sup><a href="#n1">1</a></sup> visitors.</p>
<p>Bring these:</p><ul><li>a permit<ul><li>with a copy</li></ul></li><li>a flag</li></ul>
<ol start="3" type="i"><li><p>Call the office.</p><pre>call 12</pre></li><li>Wait.</li></ol>
<blockquote><p>Slow is smooth.</p></blockquote><div class="note"><p>The gate sticks.</p></div>
<p>The flow is <span class="katex"><span class="katex-mathml"><math><semantics><mrow><mn>5</mn><mfrac><mn>1</mn>
<mn>2</mn></mfrac><mo>×</mo><msubsup><mi>v</mi><mn>0</mn><mn>2</mn></msubsup></mrow><annotation>tex</annotation>
</semantics></math></span><span class="katex-html">521v02</span></span> at most.</p>
<table><caption>Cargo (in thousands)</caption><thead><tr><th rowspan="2">Port</th><th colspan="2">2023</th></tr>
<tr><th>In</th><th>Out (t)</th></tr></thead><tbody><tr><th colspan="3">North</th></tr>
<tr><td>Brenn</td><td>410</td><td>920</td></tr><tr><td>Tolvik</td><td></td><td>150</td></tr></tbody></table>
<details><summary>When is it shut?</summary><p>It is shut on Mondays.</p></details>
<button aria-expanded="false" aria-controls="fee">Fees</button><div id="fee" hidden>A night costs 12 euros.</div>
<dl><dt>draught</dt><dd>The depth of a hull.</dd></dl></main></body></html>"""

MARKDOWN = """---
title: Lock rules
author: Harbour Office
date: 2024-03-05
version: "2.1"
---
# Lock rules

A pass costs ~~190~~ 140 euros.[^1] %%Ask about 999.%% The basin holds 10<sup>6</sup> litres, or `%%` of 2*3*4.

Bring these:

- [x] a permit
  - with a copy
- a flag

3. Call the [office](x.md).

   ```sh
   call 12
   ```
4. Wait.

> Slow is smooth.

> [!WARNING]
> The gate sticks.

!!! tip "Early"
    Come at six.

:::note
Dogs are free.
:::

| Port | In | Out (t) |
|---|---:|---|
| Brenn | 410 | 920 |
| Tolvik | | 150 |

[^1]: Estimated.
"""

REST = r"""==========
Lock rules
==========

:Author: Harbour Office
:Date: 2024-03-05
:Version: 2.1

.. |fee| replace:: 140 euros

A pass costs |fee|. The basin holds 10\ :sup:`6` litres of H\ :sub:`2`\ O [1]_.

Bring these:

- a permit

  - with a copy

- a flag

3. Call the `office <x.html>`_::

      call 12

4. Wait.

As the saying goes:

   Slow is smooth.

.. warning:: The gate sticks.

.. table:: Cargo

   +--------+---------------+
   | Port   | 2023          |
   |        +-----+---------+
   |        | In  | Out (t) |
   +========+=====+=========+
   | Brenn  | 410 | 920     |
   +--------+-----+---------+

=====  ======
Port   Height
=====  ======
Brest  7.1
=====  ======

.. list-table:: Crews
   :header-rows: 1

   * - Port
     - Crew
   * - Brenn
     - 4

.. csv-table::
   :header: Port, Berths

   Brenn, 12

.. [1] Estimated.
"""

TEXT = """Lock rules
==========

Issued by: Harbour Office
Date: 5 March 2024
Version: 2.1

A pass costs 140 euros, and the basin of the lock holds a great deal
of water.

Bring these:
- a permit
  - with a copy
- a flag

3. Call the office.
4. Wait.

> Slow is smooth.

Port      In   Out (t)
------   ---   -------
Brenn    410       920
Tolvik             150

Port\tCrew\tBerths
Brenn\t4\t12
"""

CSV = """sep=;
Cargo by port;;;
Exported:;2024-03-05;;
;;;
Port;2023;;Remark
;In;Out (t);
North:;;;
Brenn;410;920,5;"dry; ""mostly""
in summer"
Tolvik;;150;
;;;
Ship;Length;;
Alma;="012";;
"""

MHTML = """From: <Saved by Blink>
MIME-Version: 1.0
Content-Type: multipart/related; type="text/html"; boundary="cut"

--cut
Content-Type: text/html; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

<html><body><p>The pool is kept at 28 =B0C, and a ti=
cket costs <i class=3D"was">9</i> 7 euros.</p></body></html>
--cut
Content-Type: text/css

.was { text-decoration: line-through }
--cut--
"""

BY_NAME = {"a.html": HTML, "a.md": MARKDOWN, "a.rst": REST, "a.txt": TEXT, "a.csv": CSV, "a.mhtml": MHTML}
