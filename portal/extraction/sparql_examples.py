"""The SPARQL page's example queries. The endpoint predeclares their prefixes."""

from django.utils.translation import gettext_lazy as _

EXAMPLES = (
    (
        _("Approved records"),
        """SELECT ?page ?title ?creator WHERE {
  GRAPH ?page {
    ?page hramba:state "approved" ; dc:title ?title .
    OPTIONAL { ?page dc:creator ?creator }
  }
}
LIMIT 100""",
    ),
    (
        _("Pages by site"),
        """SELECT ?site (COUNT(?page) AS ?pages) WHERE {
  ?page a hramba:Page ; hramba:site ?site .
}
GROUP BY ?site
ORDER BY DESC(?pages)
LIMIT 100""",
    ),
    (
        _("Authors with the most pages"),
        """SELECT ?creator (COUNT(DISTINCT ?page) AS ?pages) WHERE {
  ?page a hramba:Page ; dc:creator ?creator .
}
GROUP BY ?creator
ORDER BY DESC(?pages)
LIMIT 50""",
    ),
    (
        _("Products and prices"),
        """SELECT DISTINCT ?page ?name ?price WHERE {
  GRAPH ?page {
    ?product schema:name ?name ; schema:offers?/schema:price ?price .
  }
}
LIMIT 100""",
    ),
    (
        _("Kinds of things that pages describe"),
        """SELECT ?kind (COUNT(DISTINCT ?page) AS ?pages) WHERE {
  GRAPH ?page { ?thing a ?kind }
}
GROUP BY ?kind
ORDER BY DESC(?pages)
LIMIT 50""",
    ),
    (
        _("One page’s whole graph"),
        """CONSTRUCT { ?s ?p ?o } WHERE {
  { SELECT ?page WHERE { ?page a hramba:Page } LIMIT 1 }
  GRAPH ?page { ?s ?p ?o }
}""",
    ),
)
