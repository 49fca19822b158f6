from functools import cache
from itertools import chain, islice

import pytest

from eurovoc_kg import Corpus, Document, KnowledgeGraph
from eurovoc_kg.profile.place_names import place_label, place_named
from eurovoc_kg.profile.places import Gazetteer
from tests.support import rows

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def gazetteer(sample):
    return cache(lambda language: Gazetteer(sample.thesaurus, language))


def shown(mentions):
    return ", ".join(f"{x.written} {x.place.country}".strip() for x in mentions)


def cases(table):
    """Each line has a language, a text, and after => its places with their countries."""
    lines = (line.strip().split(" ", 1) for line in table.strip().splitlines())
    rows = [(language, *map(str.strip, rest.split("=>"))) for language, rest in lines]
    return pytest.mark.parametrize(("language", "text", "expected"), rows)


@cases(
    """
    en Newcastle disease in Spain => Spain ES
    en Ships left Norfolk, Virginia, for Newcastle. => Norfolk US, Virginia US, Newcastle GB
    en From the United States: Gulf of Mexico-Rotterdam => United States US, Rotterdam NL, Gulf of Mexico
    en Outbreaks in Norfolk and Suffolk => Norfolk GB, Suffolk GB
    en The US flew to Moscow and St Petersburg => US US, Moscow RU, St Petersburg RU
    en St. Petersburg, Florida and Paris, Texas => St. Petersburg US, Florida US, Paris US, Texas US
    en Kemptville, Ontario, Canada => Ontario CA, Canada CA
    en London, Ontario is not London. => London CA, Ontario CA, London GB
    en Exports to Oceania and Asia => Oceania, Asia
    en Washington warns Georgia => Washington US, Georgia GE
    en Peaches from Georgia and Alabama => Georgia US, Alabama US
    en Armenia, Georgia, Azerbaijan and Turkey => Armenia AM, Georgia GE, Azerbaijan AZ, Turkey TR
    en Cordoba, in Spain => Cordoba ES, Spain ES
    en Lille, Brussels and Ghent => Lille FR, Brussels BE, Ghent BE
    en Amsterdam, New York and Tokyo => Amsterdam NL, New York US, Tokyo JP
    it A Roma piove. => Roma IT
    en Floods in County Cork => County Cork IE
    en Prawns from Grenada => Grenada GD
    en He visited Paris, Germany and Italy. => Paris FR, Germany DE, Italy IT
    en Germans met in Karlsruhe and the US. => Germans DE, Karlsruhe DE, US US
    en Papua New Guinea is far from us. => Papua New Guinea PG
    en New Mexico, New South Wales and the South China Sea => New Mexico US, New South Wales AU, South China Sea
    en Wales, Kent, Bavaria and Crimea => Wales GB, Kent GB, Bavaria DE, Crimea UA
    en Floods Hit Spain As Storm Nears Valencia => Spain ES, Valencia ES
    en Germany Chancellor Merz met French President Macron in Nice => Germany DE, French FR, Nice FR
    fr Des francs pour les navires belges à Bruxelles => belges BE, Bruxelles BE
    en The province of Luxembourg => Luxembourg BE
    nl Het Frans en het Nederlands =>
    nl Frankrijk en Luxemburg => Frankrijk FR, Luxemburg LU
    de Die österreichischen Behörden in München => österreichischen AT, München DE
    de Das Essen in der Halle kam aus Essen. => Essen DE
    es Irán libres los libros => Irán IR
    en Perth (Ireland) and Congo => Ireland IE
    en Reading this is nice. Mobile units polish turkey and china. Split it. =>
    en In Poland the Police and Most Members met on 3 March, in Annex I. => Poland PL
    en Mr Santos read the French and Dutch texts to Latin American guests. =>
    en Write in German: no. Fish in Norwegian waters. => Norwegian NO
    en Jack London met Paris Hilton, Michael Jordan and Jordan Bardella. London said no. =>
    en The Bank of England, Air France, British Airways, the New York Times and the Council of Europe =>
    en Parma ham, Brussels sprouts, French fries, Greenland halibut, US dollars and Spanish flu =>
    en The Treaty of Lisbon, the Paris Agreement and the EU-Japan Agreement => Japan JP
    en The Act of Accession of Spain and Portugal applies to Italy. => Italy IT
    fr La maladie de Newcastle, le jambon de Bayonne et la Banque de France =>
    fr Réunion du Conseil avec Dominique Potier =>
    de Die Newcastle-Krankheit, die Deutsche Bank und Anna Berlin =>
    de Im Namen der Firma eingetragene Marken für Gold =>
    el Το Υπουργείο Γεωργίας και η συμφωνία με τη Γεωργία => Γεωργία GE
    pl Ten dzień to część traktatu z Lizbony. =>
    es Dado en Madrid, el 10 de enero de 2026. =>
    es Dado que Madrid crece, faltan pisos. => Madrid ES
    it Dato a Roma, addì 8 aprile 2026 =>
    it Dato a Roma, addi' 8 aprile 2026 =>
    nl Gegeven te Brussel, 3 maart 2026 =>
    fr Donné à Bruxelles, le 3 mars 2026. =>
    en BRUSSELS, 4 March 2026 (Reuters) - Prices rose. =>
    en BRUSSELS, March 4 (Reuters) - Prices rose in Paris. => Paris FR
    en LONDON/PARIS (AP) — Prices rose. =>
    en Valencia (Spain) - a port => Valencia ES, Spain ES
    es Visitó Córdoba, León y Santiago de Compostela. => Córdoba ES, León ES, Santiago de Compostela ES
    fr En Savoie et dans la Vienne. À Vienne, en Isère. => Savoie FR, Vienne FR, Isère FR
    en Chad Smith flew from Jordan to Chad. => Jordan JO, Chad TD
    en Farms culled turkeys. Turkey prices rose. =>
    en Turkey raised prices. => Turkey TR
    en Farms import turkeys from Turkey. => Turkey TR
    en Farmers in Northern Ireland and County Clare => Northern Ireland GB, Clare IE
    nl Vogelgriep in Bergen op Zoom => Bergen op Zoom NL
    fi Aina kun tulee. Jos ei tule. =>
    en The Turkish Cypriot community met Greek Cypriots. => Cypriot CY, Cypriots CY
    fr La communauté chypriote turque => chypriote CY
    en Bosnian Serb leaders and the Serbian-Bosnian border => Bosnian BA, Serbian RS, Bosnian BA
    en Bosnian Serbian and Bosnian Croatian leaders => Bosnian BA, Bosnian BA
    en Kosovo Albanian and Kosovo Serbian voters => Kosovo XK, Kosovo XK
    en Turkish, Cypriot and Greek ships => Turkish TR, Cypriot CY, Greek GR
    en A member of the State Duma visited Ohio State. => Ohio US
    """
)
def test_what_a_name_means(gazetteer, language, text, expected):
    assert shown(chain(*gazetteer(language).read(text))) == expected


@cases("""
    bg в Германия и София. Съставено в Брюксел на 5 май 2003 година. => Германия DE, София BG
    cs v Německu a v Praze. V Bruselu dne 5. května 2003. => Německu DE, Praze CZ
    da Tysklands havn i København. Udfærdiget i Bruxelles, den 5. maj 2003. => Tysklands DE, København DK
    de Deutschlands Nachbar Tirol. Brüssel, den 5. Mai 2003 => Deutschlands DE, Tirol AT
    el της Γερμανίας στην Αθήνα. Βρυξέλλες, 5 Μαΐου 2003. => Γερμανίας DE, Αθήνα GR
    en Germany met in Brussels on 5 May 2003. Done at Luxembourg, 5 May 2003. => Germany DE, Brussels BE
    es en Alemania y Granada. Hecho en Bruselas, el 5 de mayo de 2003. => Alemania DE, Granada ES
    et Saksamaal ja Tallinnas. Brüssel, 5. mai 2003 => Saksamaal DE, Tallinnas EE
    fi Kreikassa ja Turussa. Tehty Brysselissä 5 päivänä toukokuuta 2003. => Kreikassa GR, Turussa FI
    fr en Allemagne et en Bretagne. Fait à Bruxelles, le 5 mai 2003. => Allemagne DE, Bretagne FR
    ga na Gearmáine agus i mBaile Átha Cliath. Arna dhéanamh sa Bhruiséil, 5 Bealtaine 2003. => Gearmáine DE, mBaile Átha Cliath IE
    hr u Njemačkoj i Zagrebu. Sastavljeno u Bruxellesu 5. svibnja 2003. => Njemačkoj DE, Zagrebu HR
    hu Németországból és Bécsben. Kelt Brüsszelben, 2003. május 5-én. => Németországból DE, Bécsben AT
    it in Germania e in Sicilia. Fatto a Bruxelles, il 5 maggio 2003. => Germania DE, Sicilia IT
    lt Vokietijoje ir Vilniuje. Priimta Briuselyje, 2003 m. gegužės 5 d. => Vokietijoje DE, Vilniuje LT
    lv Vācijā un Rīgā. Briselē, 2003. gada 5. maijā => Vācijā DE, Rīgā LV
    mt fil-Ġermanja u f'Malta. Magħmul fi Brussell, 5 ta' Mejju 2003. => Ġermanja DE, Malta MT
    nl in Duitsland en Vlaanderen. Gedaan te Brussel, 5 mei 2003. => Duitsland DE, Vlaanderen BE
    pl w Niemczech i w Warszawie. Sporządzono w Brukseli dnia 5 maja 2003 r. => Niemczech DE, Warszawie PL
    pt na Alemanha e em Lisboa. Feito em Bruxelas, em 5 de maio de 2003. => Alemanha DE, Lisboa PT
    ro Germaniei la București. Adoptat la Bruxelles, 5 mai 2003. => Germaniei DE, București RO
    sk v Nemecku a v Bratislave. V Bruseli 5. mája 2003 => Nemecku DE, Bratislave SK
    sl v Nemčiji in v Ljubljani. V Bruslju, 5. maja 2003 => Nemčiji DE, Ljubljani SI
    sv Tysklands hamn i Göteborg. Utfärdad i Bryssel den 5 maj 2003. => Tysklands DE, Göteborg SE
    """)
def test_each_language_inflects_names_and_signs_acts(gazetteer, language, text, expected):
    assert shown(gazetteer(language).find(text)) == expected


def test_countries_that_are_only_in_a_long_list_are_kept_apart(gazetteer):
    members = "Austria, Belgium, Croatia, Denmark, Estonia, Finland and Greece"
    found = gazetteer("en").read(f"Aid for Greece\nIt was paid for by others, namely {members}.")
    assert shown(found.named) == "Greece GR, Greece GR"
    assert [x.place.country for x in found.listed] == ["AT", "BE", "HR", "DK", "EE", "FI"]
    assert len(gazetteer("en").find(f"Aid for {members}\nIt was paid.")) == 7


def test_places_by_name():
    assert place_named("Cologne") == place_named("köln") != place_named("Köln, Bonn")
    assert place_named("Turkey").is_country and place_named("Luxembourg").is_country
    assert place_label(place_named("Bayern"), "fr") == "Bavière"
    assert place_label(place_named("CD"), "en") == "Democratic Republic of the Congo"
    assert place_named("Norfolk County of Nowhere") is place_named("42") is None
    assert place_named("North Sea").uri == "https://sws.geonames.org/2960848/"


def test_the_map_leaves_out_where_acts_were_signed(copy, sample):
    graph, text = KnowledgeGraph(copy), "Herring off Suffolk.\nDone at Brussels, 5 May 2003."
    graph.add(Document("act", text, "en"))
    before, after = ({x.label: x.documents for x in y.place_map().places} for y in (sample, graph))
    assert {x for x in after if after[x] != before.get(x)} >= {"Suffolk", "United Kingdom"}
    assert after.get("Belgium") == before.get("Belgium")


def test_the_thesaurus_adds_regions_and_seas(eurovoc):
    found = Gazetteer(eurovoc.thesaurus, "sk").read("Lode z Baltského mora a z regiónu Alentejo")
    assert shown(found.named) == "Alentejo PT"
    assert found.named[0].place.uri.startswith("http://eurovoc.europa.eu/")
    assert [x.place.name for x in found.areas] == ["Baltic Sea"]


def test_real_acts_are_not_about_belgium(data, eurovoc):
    own = Gazetteer(eurovoc.thesaurus, "en")
    acts = [x.full_text for x in islice(Corpus([data / "eurlex57k" / "dev.jsonl.gz"]), 200)]
    signed = [x for x in acts if x.count("Brussels") == 1 and "Done at Brussels" in x]
    written = {y.written for x in signed for y in own.find(x)}
    assert len(signed) > 100 and "France" in written
    assert not written & {"Brussels", "Annex", "Union", "March", "Council"}


def test_a_profile_stores_its_seas_and_its_listed_countries(copy):
    graph, members = (
        KnowledgeGraph(copy),
        "Austria, Belgium, Croatia, Denmark, Estonia, Finland, Greece",
    )
    graph.add(Document("act", f"Herring in the North Sea\nQuotas go to {members}.", "en"))
    profile = graph.profile("act", label_language="de")
    assert (profile.places, len(profile.listed_countries)) == ([], 7)
    assert [x.label for x in profile.areas] == ["Nordsee"]
    graph.store_profiles("act")
    found = rows(graph.query("mentions", id="act"), "kind", "written")
    assert {("area", "North Sea"), ("listed", "Greece")} <= set(found)
    assert [graph.search(place=x).hits[0].id for x in ("North Sea", "Croatia")] == ["act", "act"]
