import pytest

FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\nflags:\n  send_anonymous_usage_stats: false\n",
    "profiles.yml": "shop:\n  target: dev\n  outputs:\n    dev: {type: duckdb, path: ':memory:'}\n",
    "models/schema.yml": """\
# Owned by finance.
version: 2

models:
  - name: ord   # the fact table
    columns:
      - name: CUST_ID
        data_tests:
          - relationships:
              arguments: {to: "ref('cust')", field: id}
      # Agreed with audit.
      - name: amt
        description: '{{ doc("amount") }}'

# Loaded nightly.
sources:
  - name: erp
    schema: raw
    tables:
      - name: inv
        identifier: INV_HDR
        columns:
          - {name: inv_dt, data_type: date}
""",
    "models/docs.md": "{% docs amount %}\nNet amount\n{% enddocs %}\n",
    "models/ord.sql": """{{ config(materialized='table') }}
with final as (select c.id as cust_id, 1 as amt, 2 as qty from {{ ref('cust') }} c) select * from final""",
    "models/staging/stg.sql": "select id as ord_no, count(*), {{ 1 }} from {{ source('erp', 'inv') }} group by 1",
    "seeds/cust.csv": "id,cust nm,no\n1,Ann,2\n",
    "snapshots/hist.sql": """{% snapshot cust_hist %}
{{ config(unique_key='id', strategy='check', check_cols='all') }} select id from {{ ref('cust') }}
{% endsnapshot %}""",
}


@pytest.fixture
def project(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path
