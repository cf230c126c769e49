"""Headings in the languages that put spaces between words, in lower case and without apostrophes."""

HEADINGS = {
    "past": r"(?:vorherige|frühere|ältere)n? (?:sessions?|sitzung(?:en)?)|archiv|sessions? précédentes?"
    r"|sesiones anteriores|sess(?:ão|ões) anterior(?:es)?|session[ei] precedent[ei]|vorige sessies?|poprzednia sesja"
    r"|message de (?:départ|démarrage)",
    "history": r"verlauf|historie|historique|histórico|cronologia|storico|geschiedenis|historia",
    "done_when": r"(?:abnahme|akzeptanz|erfolgs)kriterien|critères? (?:dacceptation|de (?:succès|réussite))"
    r"|criterios? de (?:aceptación|éxito)|critérios? de (?:aceitação|aceite|sucesso)|criteri di accettazione"
    r"|acceptatiecriteria|kryteria akceptacji",
    "rejected": r"sackgassen|verworfen(?:e \w+)?|was nicht funktioniert hat|ce qui na pas (?:marché|fonctionné)"
    r"|impasses|pistes (?:abandonnées|écartées)|(?:lo )?que no funcion[oó]|descartad[oa]s?|intentos fallidos"
    r"|o que não funcionou|cosa non ha funzionato|wat niet werkte|co nie zadziałało",
    "questions": r"offene entscheidungen|questions (?:ouvertes|en suspens)|decisiones pendientes|decisões pendentes"
    r"|(?:perguntas|questões)(?: em aberto| abertas)?|domande(?: aperte)?|open vragen|(?:otwarte )?pytania",
    "changed": r"(?:geänderte|neue) dateien|fichiers (?:modifiés|créés)|archivos (?:creados|tocados)"
    r"|(?:arquivos|ficheiros) (?:modificados|alterados|criados)|gewijzigde bestanden|zmienione pliki",
    "reading": r"dateien|fichiers(?: clés)?|arquivos|ficheiros|bestanden|pliki",
    "constraints": r"regeln|einschränkungen|(?:stolper)?fallen|stolpersteine|fallstricke|nicht anfassen|^achtung"
    r"|^wichtig$|règles|contraintes|points? (?:dattention|de vigilance)|pièges(?: connus)?|ne pas (?:faire|toucher)"
    r"|no (?:tocar|hacer)|trampas|regras|restrições|armadilhas|cuidados|não (?:fazer|mexer)|regole|vincoli"
    r"|^attenzione|regels|valkuilen|zasady|ograniczenia|pułapki"
    r"|quy (?:tắc|ước)|lưu ý|aturan|kurallar",
    "start": r"(?:primer|primeiro|primo) pas+o|première étape|erster schritt",
    "resume": r"(?:c[oó]mo|para|al) (?:retomar|continuar)|pour reprendre|wiedereinstieg",
    "next": r"n(?:ä|ae)chste[rs]? (?:\w*schritte?|aufgaben?|session|sitzung)|prossim[io] step"
    r"|^(?:pr[oó]xim[oa]s?|prochaine?s?|prossim\w|siguientes?|nächste\w?|следующ\w+)(?= |$)"
    r"|^(?:consignes |para la |para a |pour la )?(?:pr[oó]xima|prossima|prochaine) ses+\w+|^priorytety?$"
    r"|als nächstes|wie es weitergeht|plan daction|à faire ensuite"
    r"|prochaines? (?:actions?|tâches?)|pr[oó]xim[ao]s? (?:acci[oó]n|acciones|ação|ações|tareas?|tarefas?|etapas?)"
    r"|(?:lo )?qu[eé] sigue|plan de acción|plano de ação|volgende stap(?:pen)?|(?:następn|kolejn)[ey] kroki?|co dalej"
    r"|(?:các )?(?:bước|việc) (?:cần làm )?tiếp theo|^tiếp theo|langkah (?:selanjutnya|berikutnya)"
    r"|(?:sonraki|sıradaki) (?:adım|iş)\w*|наступні кроки|nästa steg|neste steg|næste skridt|další kroky"
    r"|propers passos",
    "blockers": r"(?:bekannte|offene) (?:probleme|fehler|bugs)|blocages?|points bloquants|(?:problèmes|bugs) connus"
    r"|(?:problemas|bugs) (?:conhecidos|abiertos)|bloqueios|problemi noti|bekende problemen|znane problemy",
    "remaining": r"^(?:noch |was (?:ist |noch )?)?offen(?: ist)?$|offene (?:punkte|aufgaben)|(?:noch )?zu tun"
    r"|(?:(?:ce qui |ce quil )?reste )?à faire|ce qui reste|tâches restantes|por hacer|(?:lo |o )?qu[eé] falta"
    r"|tareas pendientes|pendentes?|(?:a|por) fazer|em aberto|da fare|cosa manca|(?:nog )?te doen"
    r"|openstaand(?:e \w+)?|do (?:zrobienia|naprawy)"
    r"|việc (?:cần làm|còn lại|đang dang dở)|còn lại|(?:chưa|còn) (?:làm|xong)|belum selesai|yapılacaklar|kalan işler"
    r"|что (?:ещ[её] )?(?:нужно |надо )?сделать",
    "decisions": r"décisions?(?: prises)?|decisiones tomadas|decisões tomadas|beslissingen|besluiten|decyzje",
    "checks": r"verifikation|vérifications?|verificación|verificação|validación|validação|verifica|weryfikacja",
    "completed": r"was (?:wurde )?(?:gemacht|umgesetzt)(?: wurde)?|abgeschlossen|umgesetzt|^fertig$"
    r"|ce qui (?:a été|est) (?:fait|accompli|réalisé)|^fait$|réalisée?s?|terminée?s?|(?:lo )?qu[eé] se hizo"
    r"|(?:o que (?:já )?(?:foi|está) )?feito|(?:cosa è stato )?fatto|completat[oi]|(?:wat is )?gedaan|afgerond"
    r"|(?:co )?zrobion[eo]"
    r"|đã (?:làm|xong)|(?:đã |vừa )?hoàn thành|sudah (?:selesai|dikerjakan)|tamamlanan\w*|yapılanlar|зроблено",
    "goal": r"ziele|^aufgabe$|^auftrag$|objectifs|^but$|obiettivi|doel(?:en)?|^cele?$"
    r"|mục tiêu|tujuan|hedef|amaç|мета",
    "summary": r"^(?:aktueller )?stand$|zusammenfassung|zustand|[eé]tat(?: actuel| des lieux| après la)?|résumé"
    r"|où (?:on en est|en est on)|d[oó]nde estamos|onde (?:estamos|paramos)|resumo|stato attuale|riepilogo"
    r"|stand van zaken|samenvatting|(?:aktualny |obecny )stan|^stan$|podsumowanie"
    r"|trạng thái|hiện trạng|tóm tắt|ringkasan|(?:mevcut |güncel )?durum|özet",
    "overview": r"überblick|übersicht|^kontext$|^(?:das )?pro(?:jekt|dukt)\b|worum es geht|^contexte|vue densemble"
    r"|^(?:le )?projet$"
    r"|^qu[eé] es(?: esto)?$|^(?:el )?proyecto$|visão geral|^o que é$|^(?:o )?projeto$|panoramica|^contesto|overzicht"
    r"|tổng quan|^dự án|bối cảnh|gambaran umum|genel bakış",
    "facts": r"erkenntnisse|constats|enseignements|hallazgos|aprendizajes|descobertas|aprendizados|bevindingen|wnioski",
}
FILLER = r"harte|zuletzt|wichtige|aktuelle[rs]?|importantes?|clave|actuel(?:le)?|huidige"
PAPERWORK = (
    r"n(?:ä|ae)chste|pr[oó]xima|prossima|prochaine|volgende|siguiente|note|notas?|gu[ií]a|resum(?:en|o)|contexte?o?"
    r"|documento|estado|projeto?|proyecto|projekt|per|para|pour|für|la|de|da|do|del|die|morgens|abends|und|sesja"
    r"|następna|cập nhật|tiếp quản|cho|protocolo|reprise|continuidade?|continuación|roteiro|nuevo|novo|llm|сессии"
    r"|проекта?|контекста?|итоги|objetivos|objectifs|ziele|obiettivi|propera|sessió|objectius"
)
"""Words that titles use for the document itself."""
SESSION = r"session|sitzung|sesi[oó]n|sessão|sessione|séance|sessie|sesja"
HANDOFF = (
    r"\b(?:(?:session|projekt)-?)?übergabe(?:protokoll|notiz|dokument)?(?: (?:an|für) die nächste \w+)?"
    r"|\b(?:(?:note|document) de )?passation\b|\btraspaso(?: de (?:sesión|contexto))?|\bpassaggio di consegne"
    r"|\bpassagem de (?:contexto|sessão|bastão)|\boverdracht\b|\b(?:pour la prochaine|para (?:la|a) próxima) \w+"
    r"|\bbàn giao(?: dự án| phiên(?: làm việc)?)?|\bserah terima|\bdevir(?: teslim| notu)?\b"
    r"|\bstand:?(?= \d)|\b\d\d?[./]\d\d?[./]20\d\d\b"
)
MONTHS = (
    "jan|jän|ene|gen", "feb|fév|fev", "mar|mär|maa", "apr|avr|abr", "may|mai|mag|mei", "jun|juin|giu", "jul|juil|lug",
    "aug|aoû|ago", "sep|set", "oct|okt|out|ott", "nov", "dec|dez|déc|dic",
)  # fmt: skip
"""How each month's name starts, in English too."""
