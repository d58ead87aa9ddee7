"""An example of every route, under the least that one must be to use it.

Two spaces or a line break part the examples. Each is an address, after its method unless that is GET, and before its
status if a GET is rightly refused.
The names in braces are those of `Planted.open`.
"""

from string import Formatter
from typing import NamedTuple
from urllib.parse import quote

STRANGER = """
/  /help  /robots.txt  /healthz  /sign-in?next=/help  /language/en?next=/help  /password/{invitation}
/welcome/used 404
/search  /search?q=čebele&sort=newest&page=1  /search?q=zaupnablocked  /search?q=zaupnaprivate  /search?q=zaupn*
/search?q=kako+čebele+zaupnablocked&sort=published  /api/v1/search?q=zaupnaprivate+panj&match=best
/search?q=site:{host}+panj  /search/export.csv?q=site:{host}+panj  /search/export.jsonl?q=site:{host}+panj
/api/v1/search?q=site:{host}+panj  /studies/contexts?word=panj&q=site:{host}  /studies/terms?q=site:{host}&limit=500
/search?q=site:{host}&within=panj  /search/advanced  /search/advanced?all_words=med&start=2001&to=2030&udc=6&site=a.si
/search/export.csv?q=čebele  /search/export.jsonl?q=čebele  /documents/{document}?q=čebele
/collections  /collections/{collection}  /sites?q=example&collection={collection}  /sites  /sites/{host}
/web/{time}/{url}  /web/{time}if_/{url}  /web/{time}id_/{url}  /web/*/{url}  /web/{url}  /web/timemap/link/{url}
/web/2020/https://nikjer.example/ 404
/captures/{capture}  /captures/{capture}/payload  /captures/{capture}/cite?quote=panj  /frozen/{code}/page
/captures/{capture}/pdf 404
/cdx?url={url}&limit=50&from=2000&to=2030&output=json&filter=status:200&collapse=digest&fl=url,timestamp
/cdx?url=example&matchType=domain&page=0  /cdx?url={url}&sort=closest&closest=2020  /report/{capture}
/p/  /p/?code={code}  /p/{code}?quote=panj  /P/{code}  /p/{code}/download.warc.gz  /p/{code}/download.wacz
/p/{code}/screenshot.png 404
/p/{code}?at=clen-20  /p/{code}/certificate.pdf  /evidence  /evidence/keys.json
/l/{list_code}?style=chicago&citation=sl  /L/{list_code}  /l/{list_code}/bibliography.json
/api/v1/published-lists/{list_code}
/p/{code}/citation.bib  /p/{code}/citation.ris  /p/{code}/citation.json  /snapshot
/v1/public/archives?limit=100&offset=0  /v1/public/archives/{code}  /v1/public/archives/{code}/download?file_format=warc
/generator  /generator?url={url}  /records?collection={collection}  /records  /records/{record}  /records/{site_record}
/records/{record}?format=turtle  /records/{record}?format=rdfxml  /records/{record}?format=jsonld
/records/{record}?format=ntriples  /records/{record}?format=oai_dc  /records/{record}?format=marc21
/records/export?format=csv&state=approved&kind=page&collection={collection}  /records/export?format=csv
/records/export?format=marcxml  /records/export?format=unimarc
/oai?verb=Identify  /oai?verb=ListSets  /oai?verb=ListRecords&metadataPrefix=oai_dc&from=2000-01-01
/oai?verb=ListRecords&metadataPrefix=marc21&set=approved  /oai?verb=ListIdentifiers&resumptionToken=old
/sparql  /sparql?query=SELECT+*+%7B?s+?p+?o%7D  /tracked  /tracked/cene?q=čebele  /tracked/cene
/tracked/cene?format=csv
/udc  /udc?q=čebele  /udc/638.1  /v1/  /v1/vocabs  /v1/projects  /v1/projects/udc
/studies  /documents/{document}/similar  /documents/{document}/similar.csv  /studies/similar
/studies/similar?text=čebele+panj  /studies/similar.csv?text=čebele+panj  /sites/{host}/related
/sites/{host}/related.csv
/studies/sites?q=čebele&limit=30  /studies/sites.csv?q=čebele  /studies/terms?q=čebele&limit=500
/studies/terms.csv?q=čebele
/studies/contexts?word=čebelar&limit=50  /studies/contexts.csv?word=čebelar  /studies/compare?a=panj&b=oder
/studies/compare.csv?a=panj&b=oder  /studies/trends?words=panj,oder&by=year  /studies/trends.csv?words=panj
/studies/changes?url={url}&old=2001&new=2030  /studies/changes.csv?url={url}
/studies/clusters?q=čebele&clusters=2  /studies/clusters.csv?q=čebele&clusters=2
/survey  /survey/{collection}?q=example&state=live  /survey/{collection}/domains.csv
/survey/{collection}/domains/{host}
/survey/{collection}/links  /survey/{collection}/links.csv  /survey/{collection}/links.gexf
/api/v1/docs  /api/v1/openapi.json
/api/v1/ 404
/api/v1/search?q=čebele&limit=100&offset=0  /api/v1/documents/{document}  /api/v1/collections
/api/v1/sites?containing=e
/api/v1/captures?url={url}  /api/v1/captures/{capture}  /api/v1/links/{code}  /api/v1/links/{code}/citations
/api/v1/records  /api/v1/records/{record}  /api/v1/tracked/cene  /api/v1/survey/{collection}
/api/v1/similar?url={url}&limit=50  /api/v1/documents/{document}/similar  /api/v1/sites/{host}/related
/api/v1/studies/sites  /api/v1/studies/terms  /api/v1/studies/contexts?word=čebelar  /api/v1/studies/trends?words=panj
/api/v1/studies/compare?a=panj&b=oder  /api/v1/studies/clusters?clusters=2  /api/v1/studies/changes?url={url}
/api/v1/udc/classes?q=čebele  /api/v1/udc/parse?notation=638.1
POST /api/v1/describe  POST /api/v1/similar  POST /api/v1/udc/suggest  POST /api/v1/captures/{capture}/link
POST /generator/record  POST /v1/detect-language  POST /v1/projects/udc/suggest
POST /v1/projects/udc/suggest-batch  POST /v1/projects/udc/learn  POST /sign-out  POST /sign-in/again
"""
READER = """
/account  /account/password  /snapshot?url=https://med.example/  /snapshot/batches  /links  /links/export.csv
/v1/user  /v1/archives?limit=100&offset=0  /v1/archives/batches  /v1/capture_jobs  /v1/folders  /v1/organizations
/v1/archives/{code}/download  /api/v1/account  /api/v1/links  /api/v1/jobs
/lists  /lists/add?code={code}&at=clen-20  /p/{code}/correct  /api/v1/lists
POST /api/v1/snapshots  POST /links/organisations  POST /p/{code}/keep  PUT /api/v1/links/{code}/correction
POST /api/v1/lists  POST /snapshot/papers/{draft}/discard
"""
AUTHOR = """
/snapshot/batches/{batch}  /snapshot/batches/{batch}/export.csv  /links/folders/{folder}?q=1  /p/{code}/edit
/links/folders/{folder}/export.csv  /links/organisations/{organisation}  /jobs/{job}  /api/v1/jobs/{job}
/v1/archives/batches/{batch}  /v1/archives/{code}  /v1/capture_jobs/{code}  /v1/organizations/{organisation}
/v1/folders/{folder}  /v1/folders/{folder}/folders  /v1/folders/{folder}/archives
/snapshot/papers/{draft}  /lists/{batch}  /lists/{batch}/export.csv  /lists/{batch}/bibliography
/lists/{batch}/bibliography.ris  /lists/{batch}/edit  /lists/{batch}/publish  /lists/{batch}/entries
/lists/{batch}/entries/{entry}  /lists/{batch}/paper 404
/api/v1/lists/{batch}  /api/v1/lists/{batch}/bibliography  /api/v1/lists/{batch}/export?format=ris
/api/v1/lists/{batch}/publication
POST /lists/{batch}/check  POST /lists/{batch}/entries/{entry}/down  POST /api/v1/lists/{batch}/entries
PATCH /api/v1/lists/{batch}/entries/{entry}  POST /api/v1/lists/{batch}/entries/{entry}/retry
POST /api/v1/lists/{batch}/entries/{entry}/capture  POST /api/v1/lists/{batch}/checks  PATCH /api/v1/lists/{batch}
PUT /api/v1/lists/{batch}/publication  DELETE /api/v1/lists/{batch}/publication
DELETE /api/v1/lists/{batch}/entries/{entry}  DELETE /api/v1/lists/{batch}
PUT /v1/folders/{folder}/folders/{subfolder}  PUT /v1/folders/{folder}/archives/{code}  PATCH /api/v1/links/{code}
POST /links/folders/{folder}/add  POST /links/folders/{folder}/rename  POST /links/folders/{subfolder}/delete
POST /links/organisations/{organisation}/members  POST /p/{code}/delete  DELETE /api/v1/links/{code}
POST /account/keys/{key}/revoke
"""
LIBRARIAN = """
/collections/{collection}/edit  /rules  /rules/new?scope=url&target=med.example  /rules/log  /reports  /reports?closed=1
/review  /review/{record}  /review/{site_record}  /harvest  /studies/outside  /synonyms?q=a  /synonyms/{synonyms}
/templates  /templates/new  /templates/saved/cene  /templates/saved/cene/export  /templates/mappings
/templates/mappings/schema  /templates/schedules  /templates/proxy  /udc/review  /udc/review?least=50
/udc/suggest  /udc/quality
/operations  /operations/intake  /operations/files  /operations/files/{sha256}
/operations/jobs  /operations/jobs?state=failed  /jobs/{staff_job}
/preservation  /preservation/checks/{check}  /metrics
/api/v1/rules  /api/v1/log  /api/v1/reports  /api/v1/records/{record}/steps  /api/v1/udc/resources/{record}
/api/v1/udc/resources/{site_record}  /api/v1/templates  /api/v1/templates/cene  /api/v1/mappings  /api/v1/schedules
/citation-styles?q=oscola  POST /citation-styles/change  POST /p/{code}/withdraw  POST /l/{list_code}/withdraw
PUT /api/v1/published-lists/{list_code}/withdrawal  DELETE /api/v1/published-lists/{list_code}/withdrawal
POST /rules/{rule}/lift  POST /reports/{report}/close  POST /review/add  POST /review/approve  POST /review/undo
POST /templates/preview  POST /templates/import  POST /templates/saved/cene0/remove
POST /templates/schedules/{schedule}/end  POST /udc/review/accept  POST /udc/review/{record}  POST /udc/train
POST /studies/outside/knjige-0  POST /operations/folders/{watched}/stop  POST /operations/reindex
POST /jobs/{staff_job}/retry  POST /preservation/verify  POST /captures/{capture}/convert
POST /api/v1/rules  DELETE /api/v1/rules/{rule}  POST /api/v1/reports/{report}/close  POST /api/v1/files
POST /api/v1/records/{record}/steps  POST /api/v1/review/undo/{step}  POST /api/v1/review/queue
PUT /api/v1/links/{code}/withdrawal  DELETE /api/v1/links/{code}/withdrawal  PATCH /api/v1/collections/{collection}
POST /api/v1/templates  DELETE /api/v1/templates/cene1  POST /api/v1/template-preview  PUT /api/v1/mappings
POST /api/v1/schedules  DELETE /api/v1/schedules/{schedule}  POST /api/v1/outside  POST /api/v1/outside/knjige-0/review
POST /api/v1/udc/resources/{record}/decisions
"""
ADMINISTRATOR = """
/users  /users/{user}  /preservation/purges  POST /users/{user}/password-link
"""
ADMITTED = {
    "stranger": {"stranger", "reader", "author", "librarian", "administrator"},
    "reader": {"reader", "author", "librarian", "administrator"},
    "author": {"author"},
    "librarian": {"librarian", "administrator"},
    "administrator": {"administrator"},
}


class Example(NamedTuple):
    least: str
    method: str
    template: str
    status: int | None

    @property
    def names(self):
        return {name for _text, name, _format, _conversion in Formatter().parse(self.template) if name}

    @property
    def user(self):
        """One who may use it and has something to see there."""
        return "author" if self.least == "reader" else self.least

    def address(self, values):
        return self.template.format_map({name: quote(str(value), safe="/:") for name, value in values.items()})


def _examples(least, text):
    for line in filter(None, text.replace("  ", "\n").splitlines()):
        words = line.split()
        method, template, *status = ["GET", *words] if line.startswith("/") else words
        yield Example(least, method, template, int(status[0]) if status else None)


EXAMPLES = [
    example
    for least, text in zip(ADMITTED, (STRANGER, READER, AUTHOR, LIBRARIAN, ADMINISTRATOR), strict=True)
    for example in _examples(least, text)
]
GETS = [example for example in EXAMPLES if example.method == "GET"]
