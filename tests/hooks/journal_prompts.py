"""Prompts for long threads. They are model-written and model-labelled."""

import random

NAMES = ["invoice", "ledger", "export", "parser", "login", "cart", "report", "billing", "search", "cache"]
NAMES += ["upload", "webhook", "scheduler", "profile", "refund", "session", "mailer", "catalog", "audit"]

ROUTINE = {
    "en": """
ok|continue|go on|yes|looks good, next|thanks!|Run the tests again.|Now fix the typo in {x}.py.
Add a docstring to the {x} helper.|Why does the {x} test fail?|Can you show me the diff for {x}?
The {x} page is still slow.|I don't understand what the {x} function does.|Never mind, carry on with {x}.
Don't forget to run the {x} tests.|Make sure the {x} tests pass.|It always crashes when I open the {x} view.
Rename tmp to {x}_rows in {y}.py.|The button on the {x} form should be blue.|Commit that.
Check whether {x} still imports {y}.|I get a 500 on /{x} now.|Don't commit yet, I want to look at {x} first.
That didn't work, try again.|Let's look at the {x} module next.|Use a list comprehension in {x}_{y} here.
Hmm, the {x} totals don't match the {y} ones.|Should we split {x} into two files?
There's an unused import in {x}.py on line {n}.|We need a test for the empty {x} case.
Move the {x} constants next to {y} and keep the names.|What's left to do on {x}?
No, I meant the other {x} file.|The {x} log line is too noisy, drop it to debug.
""",
    "it": """
ok|continua|vai|sì|perfetto, avanti|grazie!|Rilancia i test.|Ora correggi il refuso in {x}.py.
Aggiungi un commento alla funzione {x}.|Perché il test di {x} fallisce?|Mi fai vedere il diff di {x}?
La pagina {x} è ancora lenta.|Non capisco cosa fa la funzione {x}.|Non importa, prosegui con {x}.
Non dimenticare di lanciare i test di {x}.|Assicurati che i test di {x} passino.
Si blocca sempre quando apro la vista {x}.|Rinomina tmp in righe_{x} dentro {y}.py.|Fai il commit.
Il pulsante del modulo {x} deve essere blu.|Controlla se {x} importa ancora {y}.|Adesso /{x} dà errore 500.
Non fare ancora il commit, prima guardo {x}.|Non funziona, riprova.|Passiamo al modulo {x}.
I totali di {x} non tornano con quelli di {y}.|C'è un import inutile in {x}.py alla riga {n}.
Serve un test per il caso di {x} vuoto.|Cosa manca per finire {x}?|No, intendevo l'altro file di {x}.
""",
    "zh": """
好|继续|可以|嗯|没问题，下一个|谢谢|再跑一遍测试。
把 {x}.py 里的错别字改一下。|给 {x} 函数加个注释。
为什么 {x} 的测试失败了？|给我看看 {x} 的 diff。|{x} 页面还是特别慢。|我不明白 {x} 这个函数是干什么的。
算了，继续做 {x}。|别忘了跑 {x} 的测试。|确保 {x} 的测试能通过。|打开 {x} 页面总是崩溃。|提交吧。
把 {y}.py 里的 tmp 重命名为 {x}_rows。|{x} 表单的按钮应该是蓝色的。|检查一下 {x} 是否还引用了 {y}。
现在 /{x} 报错 500。|先别提交，我看看 {x}。|还是不行，再试试。|接下来看 {x} 模块。|要不要把 {x} 拆成两个文件？
{x} 和 {y} 的合计对不上。|{x}.py 第 {n} 行有个多余的 import。
需要给 {x} 为空的情况补个测试。|不是，我说的是别的 {x} 文件。
""",
}

LASTING = {
    "en": """
Never edit anything under migrations/ by hand.
The public API stays exactly as it is, two partners call it.
We're going with Postgres for the job queue, not Redis.
Leave the vendor folder alone.
Our biggest customer is still on Python 3.9, so no match statements.
Money is stored as integer cents everywhere.
I'd rather you didn't add new dependencies.
Talk to me before you delete any table.
Commit messages in English please, the team in Lyon reads them.
The bundle can't grow past 200 KB.
Let's settle on ULIDs for the order ids.
Staging belongs to QA this month and is not ours to deploy to.
""",
    "it": """
Non toccare mai i file dentro migrations/.
L'API pubblica resta com'è, la usano due partner.
Per la coda abbiamo scelto Postgres, non Redis.
La cartella vendor lasciala stare.
Il nostro cliente principale è ancora su Python 3.9, quindi niente match.
Gli importi vanno salvati in centesimi interi.
Preferirei che non aggiungessi nuove dipendenze.
Prima di cancellare una tabella chiedimelo.
I messaggi di commit scrivili in inglese, li legge il gruppo di Lione.
Il bundle non può superare i 200 KB.
Per gli id degli ordini vada per ULID.
Su staging non si fanno rilasci fino a fine mese.
""",
    "zh": """
migrations 目录下的文件千万不要手动修改。
对外接口保持不变，有两个合作方在调用。
任务队列就用 Postgres，不用 Redis 了。
vendor 目录别动。
最大的客户还在用 Python 3.9，所以不能写 match 语句。
金额一律按分存成整数。
我不希望再引入新的依赖。
删任何表之前先问我。
提交信息用英文写，里昂的团队要看。
打包体积不能超过 200 KB。
订单号就定 ULID 吧。
这个月 staging 归测试组，我们不往上面发版。
""",
}


def lasting(language):
    return LASTING[language].strip().splitlines()


def routine(language, count, seed=1):
    templates = ROUTINE[language].strip().replace("\n", "|").split("|")
    pick = random.Random(seed)
    return [
        pick.choice(templates).format(x=pick.choice(NAMES), y=pick.choice(NAMES), n=pick.randrange(400))
        for _ in range(count)
    ]


def pasted_log(lines):
    messages = [
        "2026-03-01T10:{:02}:07Z ERROR worker {}: you must never call commit() twice",
        "[10:{:02}:09] WARN pool {}: connections should always be closed",
        "src/app.py:{}:{}: error: value must not be None",
        "npm WARN deprecated left-pad@{}.{}: do not use this package",
    ]
    return "\n".join(messages[line % 4].format(line % 60, line) for line in range(lines))


def specification(sections):
    pick = random.Random(2)
    verbs = ["validate", "list", "archive", "sign", "retry", "translate", "paginate", "encrypt"]
    return "\n\n".join(
        f"Section {number}. The {pick.choice(NAMES)} service must {pick.choice(verbs)} every "
        f"{pick.choice(NAMES)} record. It must never {pick.choice(verbs)} a {pick.choice(NAMES)} twice."
        for number in range(sections)
    )
