"""Wording that marks a sentence as a lasting rule, or as passing, in English, Italian and Chinese.

Phrases have at most four words or Chinese characters, in lower case and without apostrophes. `^` is
the edge of a clause. Each list counts once, however many of its phrases a sentence has.
"""

# These contain a cue without meaning it, and are taken out first.
IDIOMS = """
never mind,i dont know,i dont understand,i dont see,i dont get,i dont think,i dont remember,i do not know,
i do not understand,i do not see,dont worry,no worries,no problem,no idea,no rush,no luck,not sure,as always,
keep going,keep working,keep it up,keep at it,keep getting,keep seeing,must have been,must have missed,
must be something,never seen,should be easy,should be quick,cant find,cant see,cant reproduce,cant tell,
not only,lets see,lets continue,lets move on,lets try,lets look,lets do the next,thanks,thank you,go ahead,
non so,non capisco,non ho capito,non vedo,non trovo,non riesco,non ricordo,non importa,non preoccuparti,
non ti preoccupare,nessun problema,come mai,come sempre,lascia perdere,grazie,va bene,vai avanti,
特别,别的,别人,分别,区别,识别,级别,类别,别名,性别,差别,个别,要不要,能不能,可不可以,用不用,需不需要,不要紧,
别担心,别急,不用谢,不知道,不明白,不错,没问题,谢谢,不得不,用户,用例,费用,作用,然后,
must be a,must be an,i always forget,cant log in,only the first,
all tests pass,all green,non dimenticare,non dimenticarti,
non fare ancora,tutti i test passano,都通过,都过了,别忘,
cant remember,cant recall,keep track,by mistake
"""

LASTING = """
from now on,from here on,going forward,in future,in the future,at all times,no matter what,whatever you do,
no exceptions,without exception,keep in mind,
bear in mind,^ remember,for the record,rule,rules,ground rules,
constraint,constraints,requirement,requirements,policy,
convention,non negotiable,^ important,^ heads up,^ fyi,^ note,^ nb,^ reminder,by the way,btw,one more thing,
for the rest of,for this project,in this project,in this repo,in this codebase,throughout,everywhere,anywhere,
whenever,every time,any time,each time,ever,for good,next time,
dora in poi,da ora in poi,dora in avanti,da adesso,da qui in avanti,in futuro,dora innanzi,
per nessuna ragione,tassativamente,assolutamente,mi raccomando,^ ricorda,^ ricordati,
tieni presente,tieni a mente,tieni conto,regola,regole,vincolo,
vincoli,requisito,requisiti,convenzione,^ importante,
^ attenzione,^ nota,ovunque,dappertutto,ogni volta,in questo progetto,a proposito,senza eccezioni,sappi,
以后,今后,从现在,往后,此后,从今,一律,永远,始终,任何时候,任何情况,无论,不管,千万,记住,切记,牢记,^ 注意,请注意,
规则,规定,规范,约定,约束,原则,前提,底线,红线,硬性,要求,凡是,全程,这个项目,本项目,^ 对了,提醒,^ 重要,
記住,以後,規則,
whatever happens,is important,its important,essential,crucial,vital,critical that,house style,hard deadline,
so you know,^ warning,^ careful,dont forget that,fondamentale,
è importante,essenziale,qualunque cosa,comunque vada,
^ occhio,警告,一贯,惯例,说一下,强调,
were clear,to be clear,let me be clear,be aware,please note,
worth knowing,one thing,a reminder,ground rule,permanently,
sia chiaro,per chiarezza,considera che,per la cronaca,una cosa,
da sapere,per sempre,说明一下,先说好,有一点,补充一点,申明
"""

BINDING = """
never,always,must,mustnt,^ dont,^ do not,please dont,please do not,you dont,we dont,we do not,^ avoid,
^ no more,^ no new,forbidden,prohibited,banned,not allowed,
isnt allowed,arent allowed,off limits,off the table,
out of scope,hands off,stay away,stay out,steer clear,stay clear,untouched,frozen,mandatory,may not,shall,
not to be,is not to,are not to,dont want,do not want,rather you,
rather not,rather we,we cant,we cannot,you cant,
you cannot,cant change,cannot change,cant break,not an option,no go,not acceptable,unacceptable,refrain,
without asking,ask me before,ask me first,ask before,check with me,my approval,my permission,my ok,sign off,
alone,as is,as it is,as they are,has to stay,have to stay,
has to remain,needs to stay,need to stay,has to keep,
should not,shouldnt,only use,use only,
mai,sempre,vietato,vietata,vietati,vietate,proibito,obbligatorio,obbligatoria,^ evita,^ evitiamo,^ smetti,
^ niente,^ basta con,non deve,non devi,non devono,non dobbiamo,non voglio,non vogliamo,non possiamo,non puoi,
non si tocca,non si toccano,non va,non vanno,non è consentito,non è ammesso,non sono ammesse,non sono ammessi,
intoccabile,intoccabili,congelato,congelata,lascia stare,comè,come sono,senza chiedere,senza chiedermelo,
senza il mio,chiedimi,deve restare,deve rimanere,devono restare,devono rimanere,fuori discussione,guai,
usa solo,soltanto,esclusivamente,alla larga,
不要,别,不许,不准,不得,不允许,禁止,严禁,切勿,请勿,不可以,必须,
务必,一定要,只能,只许,只准,只允许,只用,绝不,绝对,避免,
不能动,不能改,不能用,不能变,不能删,不能超过,都不能,不想,不希望,
保持不变,保持原样,先问,经过我,未经,不碰,不动,不改,
冻结,必須,別,請勿,不許,
no circumstances,any circumstances,on no account,stop using,
stop adding,stop doing,no need to,not welcome,no place,
cant stand,not ours,not yours,taboo,sacred,locked,refuses,read only,sola lettura,
only ever,allowed,permitted,nothing but,cannot be used,
cant use,cannot use,cant go,cant have,cant afford,nobody touches,
nobody should,no one should,wont accept,not touch,
be touched,keep out,keep away,in nessun caso,per nessun motivo,
stanne fuori,stai lontano,escluso,esclusa,non si,
non lo vogliono,non sopporto,lascialo stare,lasciala stare,lasciali stare,lasciale stare,che non,tabù,
不可,不让,不宜,不应,勿,严格,维持现状,都不,一概,只读,不接受,不支持,不引入,远点,不做,不上,没得商量,
not part of,isnt part of,not in scope,hold off,nothing else,not be,wont be,cannot be,cant be,not ok,not okay,
off the menu,deal breaker,dealbreaker,no way,we cannot afford,
not go,leave out,i forbid,resist,dont need,do not need,
non fa parte,fuori ambito,fuori perimetro,e basta,nientaltro,
non serve,non servono,non può essere,non possono essere,
niente,nessuna modifica,neanche,nemmeno,范围内,范围外,不能出现,
不能有,不能写,不能加,不能直接,没必要,不走,只走,不用动,不用改
"""

DECIDING = """
decided,decision,agreed,settled,go with,going with,went with,stick with,sticking with,stick to,sticking to,
we chose,i chose,weve chosen,we picked,i picked,opted,well use,
we will use,lets use,we use,were using,we are using,
were going to use,switch to,switching to,moving to,staying with,staying on,stay with,standardise,standardize,
changed my mind,change of plan,on second thought,scratch that,final answer,instead of,instead,rather than,
prefer,preference,ruled out,were dropping,we wont,we will not,were not,we are not,were keeping,well keep,wins,
source of truth,lets keep,lets make it,
deciso,decisione,scelto,scelta,scegliamo,scelgo,concordato,
stabilito,andiamo con,andiamo di,andiamo su,vada per,
usiamo,useremo,adottiamo,optiamo,optato,restiamo,rimaniamo,teniamo,passiamo a,puntiamo,preferisco,preferirei,
preferiamo,invece di,invece del,invece della,al posto,anziché,piuttosto che,cambiato idea,ci ho ripensato,
alla fine,scartato,si usa,si usano,manteniamo,
决定,定了,敲定,确定用,定为,就用,采用,选用,选了,选定,选择,改用,
换成,统一,为准,而不是,还是用,我们用,沿用,继续用,最终,
商量,说好,拍板,改主意,倾向,宁可,宁愿,放弃,不再,不考虑,決定,採用,
settle on,it is ^,is final,is out,is enough,lets go,were on,
we go,well go,go for,the plan is,our choice,i vote,
lets drop,lets stay,lets not,committed to,locked in,will be,我们选,我们就,咱们就,咱们用,signed off,
is the way,^ option,definitivo,definitiva,scartiamo,
si va di,si va con,abbandoniamo,e non con,rinunciamo,è sufficiente,
就定,定稿,就它,就算了,方案,就按,按照,定下,就选,就够,改为,
were targeting,we target,confirmed,approved,we said,we keep,
we stay,we ship,well do,well stay,were doing,ill take,
i talked to,i spoke to,i spoke with,we discussed,ended up,made up my mind,its decided,
you can now,you may now,can now use,no longer applies,forget what i,ignore what i,
take that back,is fine now,is ok now,after all,lifted,ora puoi,
adesso puoi,non vale più,dimentica quello,现在可以,作废,解禁,
ho parlato,confermato,approvato,abbiamo detto,si passa,si resta,
si tiene,resta valido,daccordo con,确认过,讨论过,商定,说定,定的是
"""

DIRECTING = """
should,has to,have to,needs to,need to be,required,requires,
make sure,ensure,be sure,^ keep,you keep,we keep,^ leave,^ use,^ treat,
^ not,^ all,^ every,^ any,^ each,^ anything,^ everything,
^ nothing,dont,do not,cannot,cant,wont,only,without,
i want,we want,i like,i hate,i expect,id like,id rather,stay,stays,remain,remains,unchanged,intact,belong,
belongs,goes in,go in,goes through,go through,live in,lives in,
deve,devi,devono,dobbiamo,bisogna,occorre,vanno,assicurati,
^ mantieni,^ tieni,^ lascia,^ usa,^ nessun,^ nessuna,
^ tutti,^ tutte,^ ogni,^ qualsiasi,solo,senza,voglio,vogliamo,vorrei,resta,restano,rimane,rimangono,invariato,
invariata,invariati,non può,non possono,
不能,不用,不需要,无需,应该,应当,需要,确保,保证,保持,保留,维持,
都要,都得,都用,得用,要用,任何,只,希望,尽量,
记得,放在,^ 用,请用,使用,就行,不变,
nobody,no one,^ stop,wants,insists,expects,is stored,are stored,
get stored,is capped,are capped,need to,everything,
nothing,^ forget,^ skip,^ answer,^ reply,^ respond,supposed to,lets do,
meant to,va fatto,va usato,va salvato,va scritto,va tenuto,
vuole,vogliono,^ rispondi,^ rispondimi,facciamo,si scrive,si scrivono,si fa,si fanno,得,要,每次,须
"""

LIMITING = """
at most,at least,no more than,no longer than,maximum,max,
minimum,limit,budget,deadline,exceed,under,below,within,
compatible,compatibility,support,still on,still run,still runs,still use,stuck on,pinned,depend on,depends on,
rely on,relies on,customers,customer,client,clients,legal,compliance,licence,license,production,prod,owned by,
our,we,team,generated,in english,in italian,in chinese,utc,
al massimo,almeno,massimo,minimo,entro,limite,scadenza,superare,
sotto,compatibile,compatibilità,cliente,clienti,
produzione,nostro,nostra,nostri,licenza,in inglese,in italiano,dipende,dipendono,
最多,至少,不超过,以内,上限,之内,截止,兼容,客户,生产,线上,我们,
咱们,团队,只读,合规,法务,中文,英文,都,
capped,target,offline,boss,ops,partners,contract,gdpr,security,owns,
responsabile,contratto,sistemisti,老板,运维,负责,安全
"""

# These make an ordinary instruction a standing one: "run the linter before every commit".
RECURRING = """
before you,before every,before each,before any,
before committing,before pushing,before merging,before changing,
before touching,after every,after each,for each,for every,
with every,on every,all new,any new,every new,only when,
only if,only after,unless,^ if a,^ if you,^ when you,^ when a,by default,as a rule,
prima di,dopo ogni,per ogni,a ogni,ad ogni,i nuovi,ogni nuovo,
ogni nuova,solo quando,solo se,solo dopo,a meno che,
^ quando,^ se devi,di norma,前先,前要,前都,前必须,前记得,之后都,每个,所有,全部,除非,默认,如果要
"""

PASSING = """
for now,for the moment,this time,right now,just now,yet,this one,here,today,again,quick,quickly,dont forget,
dont bother,anything else,this line,this function,this test,^ maybe,i wonder,i guess,
per ora,per adesso,per il momento,stavolta,questa volta,adesso,qui,oggi,di nuovo,^ forse,al volo,
暂时,这次,先别,先不,刚才,这里,今天,一下,再跑,别忘,看看,顺便,也许,
there,earlier,that line,that one,the other,other one,move on,on my side,ancora,laltro,laltra,那个,这个函数
"""

REPORTING = """
fails,failed,failing,broken,crashes,crashed,throws,hangs,flaky,
doesnt work,dont work,does not work,not working,
isnt working,dont pass,doesnt pass,dont match,i get,i got,im getting,i see,i noticed,seems,looks,says,shows,
returns,is wrong,is red,typo,heres,here is,this is the,this log,the log,the output,stack trace,traceback,
never gets,never fires,never finishes,never ends,never loads,is always,always times out,got,happened,
non funziona,non funzionano,non passa,non passano,non compila,
non parte,fallisce,falliscono,fallito,sembra,ecco,
rotto,refuso,si blocca,restituisce,dà errore,
报错,失败,挂了,崩溃,不对,不工作,没反应,好像,看起来,似乎,如下,下面是,这是,有问题,打不开,跑不,总是,出错,
i think,you missed,wrong,lost,secondo me,non tornano,我觉得,漏了,对不上,
i feel like,i wonder,cant figure,by accident,per sbaglio,不小心
"""

# A sentence that opens with one of these asks for a piece of work, or just answers.
CHORES = """
add,fix,run,rerun,re run,show,check,look,open,read,print,list,
explain,tell,give,find,search,grep,update,rename,move,
remove,delete,create,make a,make the,make it,write a,write the,
write tests,implement,refactor,extract,split,merge,
clean,tidy,format,bump,commit,push,pull,rebase,revert,undo,try,
retry,test,review,continue,proceed,go on,carry on,
take a,have a,see,summarise,summarize,describe,build,install,
deploy,generate,regenerate,change,replace,wire,handle,
improve,simplify,document,investigate,debug,apply,do the,do it,start,finish,sort,adjust,tweak,inline,convert,
compare,count,verify,help,paste,set up,work on,looks,good,nice,great,perfect,cool,done,lgtm,hi,hello,hey,
aggiungi,correggi,sistema,esegui,lancia,rilancia,riesegui,mostra,
mostrami,fammi,controlla,guarda,apri,leggi,stampa,
elenca,spiega,spiegami,dimmi,dammi,trova,cerca,aggiorna,rinomina,sposta,rimuovi,elimina,togli,crea,scrivi un,
scrivi una,implementa,estrai,pulisci,formatta,fai,prova,riprova,continua,procedi,prosegui,verifica,riassumi,
rifattorizza,cambia,modifica,migliora,semplifica,dai,ottimo,perfetto,bene,ciao,
帮我,帮忙,把,给,加,添加,增加,修,改一,运行,跑,执行,看,查,检查,
打开,显示,列,解释,说说,告诉,找,搜,更新,重命名,删,创建,
新建,写一,写个,实现,重构,整理,提交,试,继续,接着,总结,补,优化,很好,你好,
plan,stage,go through,go to,walk,pull up,save,record,log,export,
draft,prepare,analyse,analyze,click,fill,navigate,query,
select,fetch,get,grab,scan,inspect,trace,profile,measure,estimate,
break,spawn,ask,put,turn,set,send,upload,download,
valuta,analizza,prepara,salva,segnati,esporta,clicca,compila,vai,scarica,carica,confronta,conta,calcola,metti,
rendi,dividi,ordina,pianifica,recupera,estendi,sostituisci,genera,installa,converti,descrivi,documenta,
统计,安排,分析,导出,生成,对比,计算,读,点击,下载,上传,规划,评估,梳理,合并,回滚,部署,安装,翻译
"""
QUESTIONS = """
what,whats,why,how,where,which,who,is it,is there,is the,are there,does,did,can you,could you,would you,
perché,cosa,che cosa,quale,quali,quanto,quanti,puoi,potresti,为什么,怎么,什么,哪,是不是,有没有,
didnt we,have we,do we,do you,should we,should i,can i,is this,is that,are we,are you,was,when did,when is,
che dice,che,come si,come mai,dove,chi,comè,quante,quanta
"""
# Chinese asks with one of these anywhere in the sentence.
QUESTION_WORDS = "为什么,怎么回事,怎么办,是什么,有什么,哪个,哪儿,哪里,哪些,是不是,有没有,来着,多少,是否"
# A question that opens or closes like this is an instruction.
REQUESTS = "can you,could you,would you,can we,could we,puoi,potresti,possiamo"
TAGS = "ok ^,okay ^,alright ^,got it ^,understood ^,capito ^,chiaro ^,daccordo ^,好吗,行吗,可以吗,明白吗"
# Skipped when looking for the word that a sentence opens with.
FILLERS = """
ok,okay,now,please,pls,also,and,then,next,so,yes,yeah,yep,sure,right,alright,just,oh,first,finally,but,lets,
ora,poi,adesso,allora,sì,e,ma,anche,dopo,per,favore,好,的,请,再,先,现,在,那,嗯,麻,烦,你,行
"""
# A prompt of nothing but these and fillers asks for nothing of its own.
SMALL_TALK = """
hi,hello,hey,there,good,morning,thanks,thank,you,are,go,on,
ahead,continue,proceed,keep,going,carry,looks,great,
do,it,that,sounds,codex,ciao,buongiorno,grazie,mille,vai,avanti,continua,pure,procedi,va,bene,perfetto,
您,吗,谢,继,续,可,以,吧,没,问,题
"""
# A short rule with one of these needs the sentence before it: "vendor/ is generated. Never edit it."
POINTERS = """
it,them,that,those,there,this,either,ones,quello,quella,quelli,lì,ci,questo,così,它,那,这样,这个,这些,里面
"""
CONJUNCTIONS = "and,but,so,please,just,also,then,e,ma,però,quindi,但,也,就,请,还,先"
