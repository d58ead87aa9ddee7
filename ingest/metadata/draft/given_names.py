"""Common European given names, which tell “Ana Novak” from “Nova Gorica”. The list is model-written."""

_NAMES = """
aaron adam adrian agnes agnieszka ahmed alan albert alberto alejandro aleksander aleksandra alenka alessandro alex
alexander alexandra alexandre aleš alfred ali alice alina alison aljaž aljoša amanda amelie amy ana anders andre
andrea andreas andrej andreja andrew andré andrés andy angela angelika anika anita anja anke ann anna anne annette
annika anthony antje antoine anton antonia antonio anže armin arne arthur ashley astrid axel barbara bastian beate ben
benedikt benjamin bernd bernhard bettina bianca bill birgit björn blaž bob bojan bojana boris borut boštjan brad
branko brian brigitte britta bruce bruno camille carina carl carla carlo carlos carmen carol carolin carolina caroline
carsten catherine charles charlotte chiara chris christa christian christiane christina christine christoph christophe
christopher claire clara claude claudia claudio claus clemens colin constanze corinna cornelia craig cristina dagmar
damjan dan dana daniel daniela danijel danny darja darko dave david dejan denis denise dennis diana diego dieter
dietmar dirk domen dominic dominik doris dragan drago dušan eberhard edith eduardo edward elena elisa elisabeth
elizabeth elke ellen emil emily emma eric erich erik erika erin ernst esther eva fabian fabio federico felix fernando
florian franc francesca francesco francisco frank franz franziska françois fred frederik friedrich fritz gabriel
gabriela gabriele gary gašper georg george gerald gerd gerhard giovanni giulia giuseppe goran gorazd graham greg
gregor gregory guido guillaume günter günther hanna hannah hannes hans harald harry hartmut heidi heike heiko heinrich
heinz helen helena helga helmut hendrik henning henrik henry herbert hermann holger horst hugo ian igor ina ines inga
ingo ingrid irena irene iris isabel isabella isabelle ivan ivana iztok jack jacob jacques jaka jake jakob james jan
jana jane janez janina janja jasmin jasna jason javier jean jeff jelena jennifer jenny jens jeremy jernej jesse
jessica jim joachim joanna jochen joe joel johann johanna johannes john jon jonas jonathan jorge jose josef joseph
josh joshua josé jože juan judith julia julian juliane julie julien jure jurij justin jutta jörg jürgen kai karen
karin karl karmen karsten katarina kate katharina katherine kathrin katie katja katrin kay keith kelly ken kerstin
kevin kim kirsten klara klaus klemen konrad konstantin kristina ksenija kurt kyle lara larissa lars laura lauren
laurent lea lena leo leon leonie lidija linda lisa lorenz lothar louis louise luca lucas lucia lucija lucy luis luisa
luka lukas luke lutz maik maike maja malte manfred manuel manuela marc marcel marco marcus mareike maren maria marie
marija marina mario marion marius marjan marjeta mark marko markus marta martin martina mary maría matej mateja matevž
mathias matic matija matjaž matt matteo matthew matthias max maximilian megan mehmet melanie metka michael michaela
michel michelle miguel miha mike milan milena miran miriam mirjam mirko mitja mojca monica monika moritz nadine nadja
natalia natalie nataša nathalie nathan neil nejc neža nicholas nick nico nicola nicolas nicole nika niklas nils nina
nora norbert olaf olga oliver olivia olivier oscar otto pablo paolo pascal patricia patrick patrik paul paula pavel
pedro peter petra phil philip philipp philippe pia pierre piotr polona primož rachel rafael rainer ralf ralph ramona
raphael rebecca regina reiner reinhard renata renate rene rené ricardo richard rick rita rob robert roberto robin
rodrigo roger rok roland rolf roman ron rudolf ruth ryan rüdiger sabina sabine sabrina sam samo samuel sandra sanja
sara sarah sascha saša sašo scott sean sebastian sergio silke silvia simon simona simone sofia sonja sophia sophie
stefan stefanie stefano steffen stephan stephanie stephen steve steven susan susanne suzana sven svenja sylvia sören
tadej tadeja tamara tanja tatjana teja teresa theo theresa thomas thorsten tilen till tim timo timothy tina tjaša
tobias todd tom tomasz tomaž toni tony torsten udo ulf ulrich ulrike uroš ursula urška uta ute uwe valentin valentina
vanessa vera verena veronika vesna victor victoria viktor vincent vladimir volker walter werner wiebke wilhelm william
wolfgang yannick yvonne zdenka zoran špela žiga
"""
GIVEN_NAMES = frozenset(_NAMES.split())
