"""Model-written work in three repositories, and prompts that should or should not recall it.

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

_TESTED = ("cargo test", "test result: ok. 88 passed; 0 failed", 0)

RELAY = {
    "borrow": Task("add a retry to the uploader", [("src/upload.rs", "for attempt in 0..3 {\n    send(payload);\n}"),
        ("cargo build", "   Compiling relay v0.4.0\nerror[E0382]: use of moved value: `payload`\n  --> src/upload.rs:41:14\n   |\n41 |         send(payload);\n   |              ^^^^^^^ value moved here, in previous iteration of loop\n\nerror: could not compile `relay` (bin \"relay\") due to 1 previous error", 101),
        ("src/upload.rs", "send(payload.clone());"), _TESTED], "The uploader now tries three times. The body is a Bytes, so cloning it for each attempt is cheap."),
    "openssl": Task("fresh checkout doesn't build on this machine", [("cargo build", "error: failed to run custom build command for `openssl-sys v0.9.102`\nCaused by:\n  Could not find directory of OpenSSL installation, and this `-sys` crate cannot proceed without this knowledge.", 101),
        ("sudo apt-get install -y libssl-dev pkg-config", "Setting up libssl-dev", 0), ("cargo build", "Finished dev", 0)], "It needed the libssl-dev and pkg-config system packages."),
    "nil": Task("the gateway crashes on boot", [("go run ./cmd/gateway", "panic: assignment to entry in nil map\n\ngoroutine 1 [running]:\nmain.(*Registry).Add(...)\n\t/src/gateway/registry.go:22\nmain.main()\n\t/src/gateway/main.go:15 +0x2c\nexit status 2", 1),
        ("gateway/registry.go", "func NewRegistry() *Registry {\n\treturn &Registry{routes: map[string]Route{}}\n}"), ("go run ./cmd/gateway", "listening on :8080", 0)], "Registry was built as a zero value. There is a constructor now that makes the map."),
    "tflock": Task("apply the staging plan", [("terraform apply -auto-approve", "Error: Error acquiring the state lock\n\nError message: ConditionalCheckFailedException: The conditional request failed\nLock Info:\n  ID: 9db590f1", 1),
        ("terraform force-unlock -force 9db590f1", "Terraform state has been successfully unlocked!", 0), ("terraform apply -auto-approve", "Apply complete! Resources: 2 added", 0)], "A cancelled CI run had left the state locked. I released it and applied."),
    "crashloop": Task("why is the worker pod not coming up", [("kubectl get pods -n relay", "NAME READY STATUS\nworker-6d9f 0/1 CrashLoopBackOff 7", 0), ("kubectl describe pod worker-6d9f -n relay", "Last State: Terminated\n  Reason: OOMKilled\n  Exit Code: 137", 0),
        ("deploy/worker.yaml", "resources:\n  limits:\n    memory: 1Gi"), ("kubectl apply -f deploy/worker.yaml", "deployment.apps/worker configured", 0)], "The limit of 256Mi was too low for the batch size, so I raised it to 1Gi."),
    "piped": Task("get the integration suite green", [("make integration 2>&1 | tail -20", "dial tcp 127.0.0.1:4222: connect: connection refused\nFAIL\trelay/it\t0.4s\nmake: *** [Makefile:31: integration] Error 1", 0),
        ("docker compose up -d nats", "Started", 0), ("make integration 2>&1 | tail -20", "ok relay/it 12s", 0)], "The broker was not running. All green now."),
    "java": Task("the report service won't start after the upgrade", [("./gradlew bootRun", "Exception in thread \"main\" java.lang.UnsupportedClassVersionError: com/acme/App has been compiled by a more recent version of the Java Runtime (class file version 65.0)\n\tat java.base/java.lang.ClassLoader.defineClass1(Native Method)\n\tat java.base/java.lang.ClassLoader.defineClass(ClassLoader.java:1017)\nBUILD FAILED in 4s", 1),
        ("sdk use java 21.0.2-tem", "Using java version 21", 0), ("./gradlew bootRun", "Started App", 0)], "It needs JDK 21, and the shell had 17."),
    "link": Task("build the native probe", [("make probe", "/usr/bin/ld: probe.o: in function `main':\nprobe.c:(.text+0x4a): undefined reference to `pthread_create'\ncollect2: error: ld returned 1 exit status\nmake: *** [Makefile:8: probe] Error 1", 2), ("Makefile", "LDFLAGS += -pthread"), ("make probe", "", 0)], "Added -pthread to LDFLAGS."),
    "ssh": Task("push the branch", [("git push -u origin retry", "git@github.com: Permission denied (publickey).\nfatal: Could not read from remote repository.", 128), ("ssh-add ~/.ssh/work", "Identity added", 0), ("git push -u origin retry", "branch set up", 0)], "Pushed. The agent had no key loaded."),
    "cors": Task("browser console says: Access to fetch at 'https://api.relay.dev' from origin 'http://localhost:5173' has been blocked by CORS policy", [("gateway/cors.go", "AllowedOrigins: []string{\"https://relay.dev\", \"http://localhost:5173\"},")], "Added the Vite dev origin to the allowed list."),
    "deadlock": Task("nightly job log has this: ERROR: deadlock detected DETAIL: Process 812 waits for ShareLock on transaction 99120", [("jobs/settle.sql", "SELECT id FROM accounts WHERE due ORDER BY id FOR UPDATE"), _TESTED], "Two jobs locked accounts in different orders. Both lock by id now."),
    "disk": Task("build the image", [("docker build -t relay .", "#12 ERROR: failed to copy: write /var/lib/docker/tmp/x: no space left on device", 1), ("docker system prune -af", "Total reclaimed space: 41GB", 0), ("docker build -t relay .", "naming to relay done", 0)], "Built, after clearing old layers."),
    "rate": Task("Let's rate limit per API key rather than per IP. Token bucket, 100 a minute.", [("gateway/limit.go", "func (l *Limiter) AllowKey(key string) bool {"), ("go test ./...", "ok", 0)], "Done. AllowKey holds one bucket for each key, in memory, so the limit is per replica."),
    "german": Task("Der Export bricht bei Umlauten ab", [("python tools/export.py", "UnicodeEncodeError: 'ascii' codec can't encode character '\\xfc' in position 4", 1), ("tools/export.py", "open(path, 'w', encoding='utf-8')")], "Die Datei wird jetzt als UTF-8 geschrieben."),
    "release": Task("cut 0.4.1", [("cargo release patch --execute --no-publish", "Pushing v0.4.1", 0), ("gh release create v0.4.1 --generate-notes", "https://github.com/x", 0)], "0.4.1 is tagged and released on GitHub."),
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
    "relay": [
        ("error[E0382]: borrow of moved value: `config`\n  --> src/main.rs:12:20\n   |\n12 |     println!(\"{}\", config.name);\n   |                    ^^^^^^^^^^^ value borrowed here after move\n\nerror: could not compile `relay` (bin \"relay\") due to 1 previous error", "borrow"),
        ("CI says Could not find directory of OpenSSL installation", "openssl"),
        ("openssl-sys fails to compile in the new container", "openssl"),
        ("panic: assignment to entry in nil map\n\ngoroutine 34 [running]:\nmain.(*Cache).Put(...)\n\t/src/gateway/cache.go:51\ncreated by net/http.(*Server).Serve\n\t/usr/local/go/src/net/http/server.go:3086 +0x5cb", "nil"),
        ("Error acquiring the state lock on prod", "tflock"),
        ("terraform is stuck on a lock again", "tflock"),
        ("the api pod is in CrashLoopBackOff", "crashloop"),
        ("scheduler got OOMKilled", "crashloop"),
        ("dial tcp 127.0.0.1:4222: connect: connection refused", "piped"),
        ("integration tests can't connect to anything", "piped"),
        ("java.lang.UnsupportedClassVersionError when I run the jar", "java"),
        ("Exception in thread \"main\" java.lang.UnsupportedClassVersionError: com/acme/Cli has been compiled by a more recent version of the Java Runtime\n\tat java.base/java.lang.ClassLoader.defineClass1(Native Method)\nFAILURE: Build failed with an exception.\nBUILD FAILED in 2s", "java"),
        ("undefined reference to `pthread_join'", "link"),
        ("Permission denied (publickey)", "ssh"),
        ("git push is denied again", "ssh"),
        ("getting a CORS error from the admin app on port 3000", "cors"),
        ("another deadlock in the refunds job", "deadlock"),
        ("no space left on device", "disk"),
        ("docker ran out of disk", "disk"),
        ("is the rate limit shared across replicas?", "rate"),
        ("make allow_key return the retry delay", "rate"),
        ("UnicodeEncodeError beim Import", "german"),
        ("release 0.5.0", "release"),
        ("how do we cut a release?", "release"),
        ("I was halfway through refactoring the storage layer and wanted to run everything before lunch. I did a git pull, rebased, had one conflict in the README which I resolved, and then ran the whole thing. It printed a lot but the relevant part seems to be connect: connection refused on 4222. Can you get it going? Don't touch the README.", "piped"),
        *((prompt, None) for prompt in (
            "error[E0308]: mismatched types\n --> src/lib.rs:4:5\n  |\n4 |     x\n  |     ^ expected `u32`, found `&str`\n\nerror: could not compile `relay` (bin \"relay\") due to 1 previous error",
            "panic: runtime error: index out of range [3] with length 3\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/gateway/main.go:40 +0x1d\nexit status 2",
            "Exception in thread \"main\" java.lang.NullPointerException: Cannot invoke \"String.length()\"\n\tat com.acme.App.main(App.java:9)\nBUILD FAILED in 3s",
            "lint.c:4:1: error: expected ';' before '}' token\nmake: *** [Makefile:12: lint] Error 1",
            "Error: Unsupported argument on main.tf line 4",
            "fatal: refusing to merge unrelated histories",
            "add a health endpoint",
            "what time is it in Tokyo?",
            "write the changelog entry",
            "run the tests",
            "looks good, commit and push",
            "explain lifetimes in Rust",
            "add structured logging to the gateway",
            "build it",
            "do the same for the others",
            "why?",
            "/review",
            "Can you summarise what this repo does?",
            "use a smaller font in the dashboard",
            "add a Dockerfile for the docs site",
            "the build is broken",
            "it crashes",
        )),
    ],
}  # fmt: skip
