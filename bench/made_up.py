"""Made-up tables, and the queries that are timed on them. Each text is valid for Spark and for DuckDB."""


def draw(salt: int, below: int) -> str:
    return f"pmod(xxhash64(id, {salt}), {below})"


# A star of exact numbers, and a partitioned log with doubles, timestamps, nulls and a skewed key.
TABLES = {
    "sales": f"""AS SELECT id, {draw(1, 200_000)} AS customer, int({draw(2, 500)}) AS store,
        date_add(DATE'2022-01-01', int({draw(3, 1096)})) AS day, int(1 + {draw(4, 9)}) AS quantity,
        cast({draw(5, 50_000)} / 100 AS DECIMAL(10, 2)) AS price,
        concat('order ', hex({draw(6, 100_000_000)}), ' by ', elt(int(1 + {draw(7, 3)}), 'web', 'phone', 'shop')) AS note
        FROM range(0, 10000000, 1, 4)""",
    "customers": f"""AS SELECT id, concat('customer ', id) AS name, concat('segment ', {draw(8, 12)}) AS segment,
        concat('country ', {draw(9, 40)}) AS country FROM range(0, 200000, 1, 1)""",
    "stores": f"""AS SELECT int(id) AS id, concat('store ', id) AS name, concat('region ', {draw(10, 8)}) AS region,
        int(100 + {draw(11, 900)}) AS area FROM range(0, 500, 1, 1)""",
    "events": f"""PARTITIONED BY (week) AS SELECT id, int(id / 250000) AS week,
        timestamp_seconds(1700000000 + id * 2) AS seen, concat('u', int(pow({draw(12, 1000)} / 10, 3))) AS visitor,
        concat('/docs/', {draw(13, 300)}, '/page-', {draw(14, 50)}) AS url, int(200 + 100 * {draw(15, 4)}) AS status,
        nullif({draw(16, 4000)}, 7) / 8 AS millis FROM range(0, 5000000, 1, 4)""",
    "many_files": f"AS SELECT id, {draw(17, 100)} AS kind FROM range(0, 1000000, 1, 10000)",
}

LARGE = [
    """SELECT region, segment, sum(quantity * price) AS total FROM sales JOIN customers ON customer = customers.id
       JOIN stores ON store = stores.id GROUP BY region, segment ORDER BY total DESC""",
    "SELECT store, count(DISTINCT customer) AS buyers FROM sales GROUP BY store ORDER BY buyers DESC, store",
    """SELECT store, sum(price) AS total FROM (SELECT store, price,
       row_number() OVER (PARTITION BY customer ORDER BY day DESC, id) AS place FROM sales) AS ranked
       WHERE place <= 3 GROUP BY store ORDER BY total DESC""",
    "SELECT quantity, count(*) FROM sales WHERE note LIKE '%A7%phone' GROUP BY quantity ORDER BY quantity",
    """SELECT year(day) AS y, month(day) AS m, sum(price), sum(quantity * price), max(price) FROM sales
       GROUP BY y, m ORDER BY y, m""",
    """SELECT country, count(DISTINCT customer), count(DISTINCT day) FROM sales JOIN customers ON customer = customers.id
       WHERE price > 250 GROUP BY country ORDER BY country""",
]

ON_EVENTS = [
    "SELECT url, count(*) AS hits, avg(millis) FROM events WHERE status < 400 GROUP BY url ORDER BY hits DESC, url",
    "SELECT week, count(DISTINCT visitor), max(millis) FROM events GROUP BY week ORDER BY week",
    """SELECT status, sum(millis - earlier) FROM (SELECT status, millis,
       lag(millis) OVER (PARTITION BY visitor ORDER BY seen) AS earlier FROM events WHERE week < 10) AS steps
       GROUP BY status ORDER BY status""",
    "SELECT hour(seen) AS h, sum(CASE WHEN status = 500 THEN 1 ELSE 0 END) FROM events GROUP BY h ORDER BY h",
]

# Each is timed with a new number, as people don't repeat a query.
SMALL = [
    "SELECT region, count(*), sum(area) FROM stores WHERE area > {} GROUP BY region ORDER BY region",
    "SELECT name, country FROM customers WHERE id = {}",
    "SELECT segment, count(*) FROM customers JOIN stores USING (id) WHERE area > {} GROUP BY segment ORDER BY segment",
]

FIRST = SMALL[0].format(0)
ON_MANY_FILES = "SELECT kind, count(*) FROM many_files GROUP BY kind ORDER BY kind"
