"""The three scopes: what each asks, and what each needs before it stops."""

from dataclasses import dataclass

from queue_specs.plan import Scope


@dataclass(frozen=True)
class Strategy:
    most_dimensions: int
    queries: int
    """For each dimension and cycle."""
    angles: tuple[str, ...]
    sources: int
    findings: int
    papers: int = 0


STRATEGIES: dict[Scope, Strategy] = {
    "quick": Strategy(1, 3, ("official", "overview", "detail"), sources=3, findings=1),
    "comprehensive": Strategy(5, 5, ("overview", "detail", "research", "expert"), sources=5, findings=3),
    "deep": Strategy(6, 5, ("research", "review", "evidence", "expert"), sources=2, findings=5, papers=2),
}

SCHOLARLY = ("research", "review", "evidence")
_ANGLES = ("official", "overview", "detail", "research", "expert", "review", "evidence", "statistics", "news")
_WORDS = {
    "en": "official,overview,explained,research study,expert analysis,systematic review,evidence,statistics,news",
    "de": "offiziell,Überblick,Erklärung,Studie,Experten Analyse,Übersichtsarbeit,Befunde,Statistik,Nachrichten",
    "es": "oficial,resumen,explicación,estudio,análisis expertos,revisión sistemática,evidencia,estadísticas,noticias",
    "fr": "officiel,aperçu,explication,étude,analyse experts,revue systématique,preuves,statistiques,actualités",
    "it": "ufficiale,panoramica,spiegazione,studio,analisi esperti,revisione sistematica,prove,statistiche,notizie",
    "pt": "oficial,resumo,explicação,estudo,análise especialistas,revisão sistemática,evidências,estatísticas,notícias",
    "ru": "официально,обзор,объяснение,исследование,мнение экспертов,научный обзор,данные,статистика,новости",
    "zh": "官方,概述,详解,研究,专家分析,综述,实证,统计数据,新闻",
    "ja": "公式,概要,解説,研究,専門家 分析,総説,実証,統計,ニュース",
}


def angle_words(angle: str, language: str) -> str:
    """What a query adds to look at its subject from this angle."""
    return dict(zip(_ANGLES, _WORDS.get(language, _WORDS["en"]).split(","), strict=True))[angle]
