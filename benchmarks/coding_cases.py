"""Model-written work in two repositories, and prompts that should or should not recall it.

A task is a prompt, its steps and a reply. A step is a command with its output and exit code, or a
path with the text that was written to it.
"""

from typing import NamedTuple


class Task(NamedTuple):
    prompt: str
    steps: list[tuple]
    reply: str


def _traceback(path: str, line: str, error: str) -> str:
    return f'Traceback (most recent call last):\n  File "{path}", line 14\n    {line}\n{error}'


_FRAMES = "Traceback (most recent call last):\n" + 4 * (
    '  File "/venv/django/core/management/base.py", line 412, in run_from_argv\n'
    "    self.execute(*args, **cmd_options)\n"
    '  File "/venv/django/utils/autoreload.py", line 64, in wrapper\n'
    "    fn(*args, **kwargs)\n"
)
_PASSED = ("pytest -q", "212 passed in 8.1s", 0)

SHOP = {
    "yaml": Task(
        "The tests won't even start, can you look?",
        [
            ("pytest -q", _traceback("shop/config.py", "import yaml", "ModuleNotFoundError: No module named 'yaml'"), 2),
            ("cat pyproject.toml", "[project]\nname = 'shop'\ndependencies = ['django', 'celery', 'stripe']", 0),
            ("uv add pyyaml", "Installed 1 package", 0),
            _PASSED,
        ],
        "PyYAML was missing from the dependencies. I added it with uv, and all tests pass.",
    ),
    "migration": Task(
        "migrate is blowing up after I merged main",
        [
            ("python manage.py migrate", "CommandError: Conflicting migrations detected; multiple leaf nodes in the migration graph: (0041_order_note, 0041_coupon_limit in orders).", 1),
            ("python manage.py makemigrations --merge --noinput", "Created new merge migration 0042_merge", 0),
            ("python manage.py migrate", "Applying orders.0042_merge... OK", 0),
        ],
        "Both branches added a migration 0041. I made a merge migration, and it applies cleanly.",
    ),
    "rounding": Task(
        "Customers say the cart total is off by a cent sometimes",
        [
            ("rg -n 'round\\(' shop", "shop/cart/totals.py:31: return round(total * 1.2, 2)", 0),
            ("shop/cart/totals.py", "def apply_vat(total: Decimal) -> Decimal:\n    return (total * VAT).quantize(CENT, ROUND_HALF_UP)"),
            _PASSED,
        ],
        "apply_vat used floats and banker's rounding. It now uses Decimal with ROUND_HALF_UP.",
    ),
    "webhook": Task(
        "Stripe webhooks all return 400 on staging",
        [
            ("./scripts/replay_webhook.sh evt_1", "stripe.error.SignatureVerificationError: No signatures found matching the expected signature for payload", 1),
            ("shop/payments/views.py", "event = stripe.Webhook.construct_event(\n    request.body, signature, settings.WEBHOOK_KEY\n)"),
            ("./scripts/replay_webhook.sh evt_1", "200 OK", 0),
        ],
        "The view serialised the JSON again before verifying it. It now verifies the raw request.body.",
    ),
    "port": Task(
        "start the dev stack",
        [
            ("docker compose up -d", "Error response from daemon: Bind for 0.0.0.0:5432 failed: port is already allocated", 1),
            ("brew services stop postgresql@16", "Successfully stopped postgresql@16", 0),
            ("docker compose up -d", "Container shop-db-1 Started", 0),
        ],
        "Homebrew's Postgres held the port. I stopped it, and the stack is up.",
    ),
    "flaky": Task(
        "test_coupon_expiry fails in CI about once a day but never locally",
        [
            ("tests/test_coupons.py", "@freeze_time('2026-03-01 12:00')\ndef test_coupon_expiry():"),
            _PASSED,
        ],
        "It compared date.today() with a UTC timestamp, so it failed near midnight. I froze the clock.",
    ),
    "slow": Task(
        "The order list in the admin takes 12 seconds to load",
        [("shop/orders/admin.py", "list_select_related = ('customer', 'address')"), _PASSED],
        "It was an N+1 query, with two per row. With list_select_related it makes 3 queries in all.",
    ),
    "config": Task(
        "Make parse_config accept a missing file",
        [("shop/config.py", "def parse_config(path):\n    if not path.exists():\n        return DEFAULTS"), _PASSED],
        "parse_config now returns the defaults when the file is not there.",
    ),
    "deploy": Task(
        "deploy this to staging",
        [("flyctl deploy --config fly.staging.toml --remote-only", "v212 deployed successfully", 0)],
        "Version 212 is live on staging.",
    ),
    "celery": Task(
        "Confirmation emails are being sent twice",
        [("shop/settings.py", "CELERY_BROKER_TRANSPORT_OPTIONS = {'visibility_timeout': 43200}"), _PASSED],
        "Redis redelivered tasks whose ETA was past the visibility timeout, so I raised the timeout.",
    ),
    "csv": Task(
        "Add a CSV export of orders for the accountant",
        [("shop/orders/export.py", "def export_orders(queryset, file):\n    writer = csv.writer(file, delimiter=';')"), _PASSED],
        "I added export_orders and an admin action. It writes semicolons and a BOM, which Excel needs.",
    ),
    "why": Task(
        "Why do we keep the stock counts in Redis and not in Postgres?",
        [("cat docs/adr/007.md", "Row locks on the products table caused timeouts during the sale.", 0)],
        "Row locks on the products table timed out during flash sales, so reservations use DECR in Redis.",
    ),
}  # fmt: skip

BLOG = {
    "heap": Task(
        "the build dies on CI",
        [
            ("pnpm build", "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory", 134),
            ("package.json", '"build": "NODE_OPTIONS=--max-old-space-size=4096 astro build"'),
            ("pnpm build", "Complete!", 0),
        ],
        "Image processing needs more than Node's default memory, so the build script raises the limit.",
    ),
    "hydration": Task(
        "Getting this in the console: Hydration failed because the initial UI does not match what was rendered on the server",
        [("src/components/PostDate.tsx", "const label = formatDate(date, { timeZone: 'UTC' });")],
        "PostDate formatted in the visitor's time zone, and the server in UTC. Both use UTC now.",
    ),
    "types": Task(
        "run the type check and fix what you find",
        [
            ("pnpm tsc --noEmit", "src/lib/posts.ts(18,5): error TS2322: Type 'string | undefined' is not assignable to type 'string'.", 2),
            ("src/lib/posts.ts", "const slug = data.slug ?? slugifyTitle(data.title);"),
            ("pnpm tsc --noEmit", "", 0),
        ],
        "One error: slug is optional in the front matter. It falls back on slugifyTitle now.",
    ),
    "rss": Task(
        "Feed readers show broken images for our RSS feed",
        [("src/pages/rss.xml.ts", "html.replaceAll('src=\"/', `src=\"${site}/`)")],
        "The feed had relative image URLs. They are absolute now.",
    ),
    "lockfile": Task(
        "install is failing on Netlify",
        [
            ("pnpm install --frozen-lockfile", "ERR_PNPM_OUTDATED_LOCKFILE Cannot install with frozen-lockfile because pnpm-lock.yaml is not up to date", 1),
            ("pnpm install --lockfile-only", "Done in 2s", 0),
        ],
        "Someone edited package.json without pnpm. I regenerated the lock file.",
    ),
    "dark": Task(
        "The page flashes white before dark mode kicks in",
        [("src/layouts/Base.astro", "<script is:inline>\n  document.documentElement.dataset.theme = localStorage.theme;\n</script>")],
        "The theme was set after hydration. An inline script in the head now sets it before the first paint.",
    ),
    "esm": Task(
        "upgrade chalk",
        [
            ("pnpm add chalk@5 && node scripts/new-post.js", "Error [ERR_REQUIRE_ESM]: require() of ES Module chalk/source/index.js not supported.", 1),
            ("git mv scripts/new-post.js scripts/new-post.mjs", "", 0),
        ],
        "Chalk 5 is ESM only, so the script is now an .mjs file that uses import.",
    ),
    "search": Task(
        "Add search to the site, nothing hosted",
        [("pnpm add -D pagefind", "Done", 0), ("src/components/SearchBox.astro", "new PagefindUI({ element: '#search' });")],
        "I added Pagefind. It builds its index after each build, and SearchBox shows the results.",
    ),
}  # fmt: skip

# Each prompt, with the task that it should recall.
PROMPTS = {
    "shop": [
        ("ModuleNotFoundError: No module named 'yaml'", "yaml"),
        ("I get No module named yaml on my laptop", "yaml"),
        (_traceback("/home/x/shop/cli.py", "import yaml", "ModuleNotFoundError: No module named 'yaml'"), "yaml"),
        ("CommandError: Conflicting migrations detected; multiple leaf nodes in the migration graph: (0057_a, 0057_b in users)", "migration"),
        ("we have two migrations with the same number again", "migration"),
        ("invoice totals are a penny out, same thing as the cart?", "rounding"),
        ("Change apply_vat to take the rate as an argument", "rounding"),
        ("what did we do in shop/cart/totals.py?", "rounding"),
        ("SignatureVerificationError in the refund endpoint", "webhook"),
        ("the stripe webhook is rejecting events again", "webhook"),
        ("docker says port is already allocated", "port"),
        ("can't bring up the db container, something about 5432", "port"),
        ("test_coupon_expiry is red", "flaky"),
        ("The customer page in the admin is really slow", "slow"),
        ("where is parseConfig used?", "config"),
        ("How do I deploy to staging?", "deploy"),
        ("ship it to staging please", "deploy"),
        ("Some users got the shipping email two times", "celery"),
        ("The accountant wants refunds in the CSV too", "csv"),
        (f"I pulled main, and the server gives me this. Any idea?\n{_FRAMES}ModuleNotFoundError: No module named 'yaml'", "yaml"),
        (f"It fell over in the demo:\n{_FRAMES}stripe.error.SignatureVerificationError: No signatures found\nPlease sort it out.", "webhook"),
        ("how did we fix the yaml thing last time?", "yaml"),
        ("Should we move stock counts into Postgres?", "why"),
        *((prompt, None) for prompt in (
            "What is the capital of Peru?",
            "thanks!",
            "fix it",
            "bump the version",
            f"Here is what I get:\n{_FRAMES}ZeroDivisionError: division by zero",
            "yes, go ahead",
            "commit this",
            "Write a haiku about autumn",
            "Explain Python's GIL",
            "Add a wishlist page",
            "Rename the Customer model to Account",
            "KeyError: 'locale' in the sitemap view",
            "TypeError: unsupported operand type(s) for +: 'int' and 'NoneType'",
            "Update the README with the new logo",
            "Can you look at the login form?",
            "Add type hints to shop/search/index.py",
            "What's the difference between a list and a tuple?",
            "JavaScript heap out of memory",
            "make the footer links blue",
            "write a test for the password reset flow",
            "fix the typo on the about page",
        )),
    ],
    "blog": [
        ("FATAL ERROR: Ineffective mark-compacts near heap limit Allocation failed - JavaScript heap out of memory", "heap"),
        ("the build runs out of memory again", "heap"),
        ("Another hydration mismatch, this time on the archive page", "hydration"),
        ("error TS2322: Type 'string | undefined' is not assignable to type 'string' in tags.ts", "types"),
        ("Does slugify_title handle accents?", "types"),
        ("links in the RSS feed are broken too", "rss"),
        ("ERR_PNPM_OUTDATED_LOCKFILE", "lockfile"),
        ("netlify can't install dependencies", "lockfile"),
        ("there's a white flash on the 404 page in dark mode", "dark"),
        ("I get ERR_REQUIRE_ESM from node-fetch", "esm"),
        ("search results don't include the newest post", "search"),
        ("restyle SearchBox", "search"),
        *((prompt, None) for prompt in (
            "ModuleNotFoundError: No module named 'yaml'",
            "How do I deploy to staging?",
            "Add a comments section",
            "Write a post about our holiday",
            "ok continue",
            "What does the yield keyword do?",
            "Make the header sticky",
            "ReferenceError: window is not defined",
            "push it and open a PR",
            "Translate the about page into French",
            "What's 17 times 23?",
            "Remove unused CSS from the footer",
        )),
    ],
}  # fmt: skip
