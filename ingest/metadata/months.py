"""The names of the months, as they stand in dates. The lists are model-written."""

# A language to a line, January first; a slash parts the forms of one name.
_NAMES = """
januar/januarja/januarju februar/februarja/februarju marec/marca/marcu april/aprila/aprilu maj/maja/maju
  junij/junija/juniju julij/julija/juliju avgust/avgusta/avgustu september/septembra/septembru
  oktober/oktobra/oktobru november/novembra/novembru december/decembra/decembru;
jan feb/febr mar apr may jun jul aug/avg sep/sept oct/okt nov dec/dez;
january february march april may june july august september october november december;
jänner/jän feber märz/mär/mrz/maerz april mai juni juli august september oktober november dezember;
siječanj/siječnja veljača/veljače ožujak/ožujka travanj/travnja svibanj/svibnja lipanj/lipnja srpanj/srpnja
  kolovoz/kolovoza rujan/rujna oktobar studeni/studenoga/studenog prosinac/prosinca;
januara februara mart/marta aprila maja juna jula augusta septembar oktobar novembar decembar;
јануар/јануара фебруар/фебруара март/марта април/априла мај/маја јун/јуна јул/јула август/августа
  септембар/септембра октобар/октобра новембар/новембра децембар/децембра;
gennaio/gen febbraio marzo aprile maggio/mag giugno/giu luglio/lug agosto/ago settembre/set ottobre/ott novembre
  dicembre/dic;
január február/febr március/márc április/ápr május/máj június/jún július/júl augusztus szeptember/szept október
  november december;
janvier/janv février/févr/fév/fevrier mars avril/avr mai juin juillet/juil août/aout septembre octobre novembre
  décembre/déc/decembre;
enero/ene febrero marzo abril/abr mayo junio julio agosto septiembre/setiembre octubre noviembre diciembre;
janeiro fevereiro/fev março abril maio junho julho agosto setembro outubro/out novembro dezembro;
januari februari maart/mrt/maret april mei juni juli augustus/augusti/agustus september oktober november desember/des;
styczeń/stycznia/sty luty/lutego/lut marzec kwiecień/kwietnia/kwi maja czerwiec/czerwca/cze lipiec/lipca
  sierpień/sierpnia/sie wrzesień/września/wrz październik/października/paź listopad/listopada/lis grudzień/grudnia/gru;
leden/ledna únor/února březen/března duben/dubna květen/května červen/června červenec/července srpen/srpna září
  říjen/října listopadu prosinec/prosince;
januára februára marts apríl/apríla mája júna júla augusta septembra októbra novembra decembra;
ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie;
tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta syyskuuta lokakuuta
  marraskuuta joulukuuta;
ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık;
января февраля марта апреля мая июня июля августа сентября октября ноября декабря;
січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня;
ιανουαρίου φεβρουαρίου μαρτίου απριλίου μαΐου ιουνίου ιουλίου αυγούστου σεπτεμβρίου οκτωβρίου νοεμβρίου δεκεμβρίου;
يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر
"""

_MONTHS = {
    name: number
    for language in _NAMES.split(";")
    for number, forms in zip(range(1, 13), language.split(), strict=True)
    for name in forms.split("/")
}


def month_named(word: str, language: str) -> int | None:
    word = word.lower()
    # Leaves fall a month earlier in Croatian than in Polish and Czech.
    if word.startswith("listopad") and language[:2] in ("hr", "bs", "sl"):
        return 10
    return _MONTHS.get(word)
