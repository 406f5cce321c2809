"""Words that carry grammar, not subject matter."""

_LISTS = {
    "en": """a about after all also am an and any are as at be because been before being between both but by can could
        did do does doing during each either for from had has have having he her here hers him his how i if in into is
        it its just many may me might much must my of on or our over s shall she should so some such t than that the
        their them then there these they this those through to too under us very was we were what when where whether
        which while who whom whose why will with within would you your""",
    "de": """aber als am an auch auf aus bei beim bis da dann das dass dem den denen der deren des dessen die dies diese
        diesem diesen dieser dieses durch ein eine einem einen einer eines er es für gab gibt haben hat hatte hatten
        ich ihr ihre ihren ihrer im in ins ist kann können man mit nach noch oder sein seine seinem seinen seiner sich
        sie sind so über um und unter viel viele vom von vor wann war waren warum was welche welchem welchen welcher
        welches wem wen wenn wer werden wie wir wird wo wodurch wofür womit wurde wurden zu zum zur zwischen""",
    "es": """a al como cómo con cual cuál cuáles cuando cuándo cuánta cuántas cuánto cuántos de del desde donde dónde
        durante e el él ella ellos en entre era eran es esa ese esta está están estas este esto estos fue fueron ha
        había han hay la las le les lo los o para pero por porque que qué quien quién quiénes se según ser si sobre
        son su sus también tiene un una unas unos y""",
    "fr": """à au aux avec c ce ces cet cette combien comme comment d dans de des du elle elles en entre est et étaient
        était été être il ils j je l la le les leur leurs mais nous on ont ou où par pour pourquoi qu quand que quel
        quelle quelles quels qui quoi sa se ses son sont sur un une vous y""",
    "it": """a agli ai al alla alle anche che chi ci come con cosa d da dal dalla degli dei del dell della delle di dove
        e è ed era fra gli ha hanno i il in l la le lo ma nei nel nella o per perché qual quale quali quando quanti
        quanto questa questo si sono stato su sua sul sulla suo tra un una uno""",
    "pt": """a à ao aos as com como da das de do dos e é ela ele em entre era essa esse esta está este foi foram há mas
        na nas no nos o onde os ou para pela pelo por porque quais qual quando quantas quanto quantos que quem são se
        ser seu sobre sua também tem um uma""",
    "nl": """aan als bij dan dat de deze die dit door een en er hebben heeft het hij hoe hoeveel ik in is kan maar met
        naar of om ook op over te tot uit van voor waar waarom wanneer waren was wat welk welke werd wie worden wordt
        ze zich zij zijn""",
    "sv": "att av de den det där ett från för har hur i kan med många när och om på som till vad var varför vem vilka "
    "vilken är",
    "pl": "co czy dla dlaczego do gdzie i ile jak jaka jaki jakie jest kiedy kto która które który na o od oraz po "
    "przez się są to w z za ze że",
    "tr": "bir bu da daha de hangi için ile kaç kadar kim mi mı nasıl ne neden nedir nelerdir nerede olan olarak ve",
    "ru": """а без бы был была были было быть в во где для до его ее если есть же за зачем и из или им их к как какая
        каким каких каков какова каково каковы какого какое какой каком какую какие кем когда кого кому которая которые
        который которых кто куда ли между мы на над но о об он она они оно от по под после почему при про с сколько со
        так также то у чего чем что чтобы эта эти это этого этой этом этот является""",
    "uk": "або був була було від де для до з за й коли на по про скільки та у хто це чи чому що як яка який які є і із",
    "ar": "أن أو أين إلى التي الذي على عن في كان كم كيف لماذا ما ماذا متى مع من هذا هذه هل هو هي",
    "hi": "और कब कहाँ का कितने कि की के कैसे को कौन क्या क्यों था थी थे ने पर में यह से है हैं",
}
# The rarer question words. Few answers hold one, so taken for subject matter it would outweigh the real subject.
_ASKING = {
    "de": """inwiefern inwieweit weshalb wessen weswegen wieso wieviel wieviele wievielen wobei wogegen woher wohin
        wonach woran worauf woraus worin worüber worum worunter wovon wovor wozu""",
    "es": "adónde cuales cuán cuanta cuantas cuanto cuantos cuya cuyas cuyo cuyos quienes",
    "fr": "auquel auxquelles auxquels desquelles desquels dont duquel laquelle lequel lesquelles lesquels",
    "it": "cui quanta quante",
    "pt": "aonde cuja cujas cujo cujos quanta quão quê",
    "nl": """hoelang hoezo waaraan waarbij waardoor waarheen waarin waarmee waarnaar waarop waarover waartoe waaruit
        waarvan waarvoor wiens""",
    "sv": "varifrån vems vilket",
    "pl": "czego czemu czym dokąd ilu jaką jakich jakiego jakiej jakim kim kogo komu którego której których skąd",
    "tr": "hangisi kime kimi kimin nereden nereye neyi niçin niye",
    "ru": """какими какому ком которого которое которой котором которую которым насколько откуда отчего скольких чей
        чему чье чьи чья""",
    "uk": "звідки ким кого кому куди навіщо чий чим чого яке яким яких якого якої якому яку якій",
    "ar": "أي بماذا لمن",
    "hi": "कहां कितना कितनी किन किस किसका किसकी किसके किसने किसे",
}
STOPWORDS = {language: frozenset(f"{words} {_ASKING.get(language, '')}".split()) for language, words in _LISTS.items()}

CHINESE_FUNCTION_WORDS = """为什么 什么时候 什么 怎么样 怎么 怎样 如何 多少 哪些 哪个 哪里 哪一 哪种
    是否 我们 以及 哪 谁 吗 呢 的 了 是""".split()
