-- pg_dump of a database that release 0.1.0 made and filled. It is never regenerated.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA harness;
CREATE FUNCTION harness.key_of(name text) RETURNS text
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $_$
    SELECT CASE WHEN name ~ '^[A-Za-z0-9_.-]+$' THEN name
                ELSE '~' || encode(convert_to(name, 'UTF8'), 'hex') END
$_$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE harness.campaigns (
    document bigint NOT NULL,
    machine text NOT NULL,
    campaign text NOT NULL,
    started timestamp with time zone NOT NULL,
    scheme text NOT NULL,
    family text NOT NULL,
    backend text NOT NULL,
    method text NOT NULL,
    trials bigint NOT NULL,
    failed_exchanges bigint NOT NULL,
    effective_samples double precision,
    log2_estimate double precision,
    log2_low double precision,
    log2_high double precision,
    log2_predicted double precision,
    predicted_kind text,
    verdict text,
    CONSTRAINT campaigns_started_check CHECK (isfinite(started))
);
CREATE TABLE harness.constant_time (
    document bigint NOT NULL,
    entry integer NOT NULL,
    constant_time_valgrind text,
    constant_time_divisions text,
    constant_time_timing text
);
CREATE TABLE harness.documents (
    document bigint NOT NULL,
    topic text NOT NULL,
    machine text NOT NULL,
    id text NOT NULL,
    published timestamp with time zone DEFAULT now() NOT NULL,
    text text NOT NULL
);
ALTER TABLE harness.documents ALTER COLUMN document ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME harness.documents_document_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE harness.entries (
    document bigint NOT NULL,
    entry integer NOT NULL,
    scheme text NOT NULL,
    backend text NOT NULL,
    status text NOT NULL,
    reason text,
    compiler text,
    cflags text,
    layout text,
    claims_constant_time boolean,
    sk_bytes bigint,
    code_bytes bigint,
    resident_bytes bigint,
    trials bigint,
    failed_exchanges bigint,
    failure_upper_bound double precision
);
CREATE TABLE harness.histories (
    source text NOT NULL,
    runs bigint NOT NULL,
    last_document bigint NOT NULL,
    release text NOT NULL
);
CREATE TABLE harness.runs (
    document bigint NOT NULL,
    machine text NOT NULL,
    run text NOT NULL,
    started timestamp with time zone NOT NULL,
    source text NOT NULL,
    origin text NOT NULL,
    unit text NOT NULL,
    statistic text NOT NULL,
    clock text NOT NULL,
    partial boolean NOT NULL,
    quiet_share double precision,
    effort text,
    commit text,
    dirty boolean,
    cpu text,
    architecture text,
    cores integer,
    microcode text,
    kernel text,
    governor text,
    turbo boolean,
    smt boolean,
    hypervisor text,
    CONSTRAINT runs_started_check CHECK (isfinite(started))
);
CREATE TABLE harness.schemes (
    document bigint NOT NULL,
    scheme text NOT NULL,
    family text NOT NULL,
    kind text,
    parameters jsonb NOT NULL,
    custom boolean NOT NULL,
    notion text NOT NULL,
    standing text NOT NULL,
    nist_category integer,
    pk_bytes bigint,
    ct_bytes bigint,
    ss_bytes bigint,
    claims_source text,
    claimed_log2_failure double precision,
    claimed_classical_bits double precision,
    claimed_quantum_bits double precision,
    computed_failure_kind text,
    computed_log2_failure double precision,
    computed_security_kind text,
    computed_classical_bits double precision,
    computed_quantum_bits double precision,
    computed_dual_classical_bits double precision,
    computed_dual_quantum_bits double precision,
    leaves_out text
);
CREATE TABLE harness.series (
    document bigint NOT NULL,
    entry integer NOT NULL,
    operation text NOT NULL,
    median double precision NOT NULL,
    ci_low double precision,
    ci_high double precision,
    median_ns double precision,
    estimated_cycles double precision,
    processes integer,
    stack_bytes bigint,
    heap_bytes bigint,
    random_bytes bigint
);
CREATE VIEW harness.latest AS
 SELECT builds.document,
    builds.scheme,
    builds.backend,
    builds.entry,
    builds.status,
    builds.reason,
    builds.compiler,
    builds.cflags,
    builds.layout,
    builds.claims_constant_time,
    builds.sk_bytes,
    builds.code_bytes,
    builds.resident_bytes,
    builds.trials,
    builds.failed_exchanges,
    builds.failure_upper_bound,
    builds.family,
    builds.kind,
    builds.parameters,
    builds.custom,
    builds.notion,
    builds.standing,
    builds.nist_category,
    builds.pk_bytes,
    builds.ct_bytes,
    builds.ss_bytes,
    builds.claims_source,
    builds.claimed_log2_failure,
    builds.claimed_classical_bits,
    builds.claimed_quantum_bits,
    builds.computed_failure_kind,
    builds.computed_log2_failure,
    builds.computed_security_kind,
    builds.computed_classical_bits,
    builds.computed_quantum_bits,
    builds.computed_dual_classical_bits,
    builds.computed_dual_quantum_bits,
    builds.leaves_out,
    builds.machine,
    builds.run,
    builds.started,
    builds.source,
    builds.origin,
    builds.unit,
    builds.statistic,
    builds.clock,
    builds.partial,
    builds.quiet_share,
    builds.effort,
    builds.commit,
    builds.dirty,
    builds.cpu,
    builds.architecture,
    builds.cores,
    builds.microcode,
    builds.kernel,
    builds.governor,
    builds.turbo,
    builds.smt,
    builds.hypervisor,
    builds.best,
    constant_time.constant_time_valgrind,
    constant_time.constant_time_divisions,
    constant_time.constant_time_timing
   FROM (( SELECT chosen.document,
            chosen.scheme,
            chosen.backend,
            entries.entry,
            entries.status,
            entries.reason,
            entries.compiler,
            entries.cflags,
            entries.layout,
            entries.claims_constant_time,
            entries.sk_bytes,
            entries.code_bytes,
            entries.resident_bytes,
            entries.trials,
            entries.failed_exchanges,
            entries.failure_upper_bound,
            schemes.family,
            schemes.kind,
            schemes.parameters,
            schemes.custom,
            schemes.notion,
            schemes.standing,
            schemes.nist_category,
            schemes.pk_bytes,
            schemes.ct_bytes,
            schemes.ss_bytes,
            schemes.claims_source,
            schemes.claimed_log2_failure,
            schemes.claimed_classical_bits,
            schemes.claimed_quantum_bits,
            schemes.computed_failure_kind,
            schemes.computed_log2_failure,
            schemes.computed_security_kind,
            schemes.computed_classical_bits,
            schemes.computed_quantum_bits,
            schemes.computed_dual_classical_bits,
            schemes.computed_dual_quantum_bits,
            schemes.leaves_out,
            runs.machine,
            runs.run,
            runs.started,
            runs.source,
            runs.origin,
            runs.unit,
            runs.statistic,
            runs.clock,
            runs.partial,
            runs.quiet_share,
            runs.effort,
            runs.commit,
            runs.dirty,
            runs.cpu,
            runs.architecture,
            runs.cores,
            runs.microcode,
            runs.kernel,
            runs.governor,
            runs.turbo,
            runs.smt,
            runs.hypervisor,
            (row_number() OVER (PARTITION BY chosen.document, chosen.scheme, chosen.backend ORDER BY ( SELECT COALESCE(min(series.median) FILTER (WHERE (series.operation = 'exchange'::text)), sum(series.median)) AS "coalesce"
                   FROM harness.series
                  WHERE (((series.document = entries.document) AND (series.entry = entries.entry)) AND (series.operation = ANY (ARRAY['keypair'::text, 'encaps'::text, 'decaps'::text, 'exchange'::text])))), entries.entry) = 1) AS best
           FROM (((( SELECT DISTINCT ON (runs_1.machine, runs_1.origin, entries_1.scheme, entries_1.backend) entries_1.document,
                    entries_1.scheme,
                    entries_1.backend
                   FROM (harness.entries entries_1
                     JOIN harness.runs runs_1 USING (document))
                  ORDER BY runs_1.machine, runs_1.origin, entries_1.scheme, entries_1.backend, (entries_1.status = 'skipped'::text), runs_1.started DESC, runs_1.run DESC) chosen
             JOIN harness.entries USING (document, scheme, backend))
             JOIN harness.schemes USING (document, scheme))
             JOIN harness.runs USING (document))) builds
     LEFT JOIN harness.constant_time USING (document, entry));
CREATE TABLE harness.migrations (
    topic text NOT NULL,
    version integer NOT NULL,
    release text NOT NULL,
    applied timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE harness.steps (
    source text NOT NULL,
    scheme text NOT NULL,
    backend text NOT NULL,
    operation text NOT NULL,
    ratio double precision NOT NULL,
    median_before double precision NOT NULL,
    median_after double precision NOT NULL,
    run_before text NOT NULL,
    run_after text NOT NULL,
    started_after timestamp with time zone NOT NULL,
    commits text,
    dirty boolean NOT NULL,
    environment_changes text
);
CREATE TABLE harness.tls_cases (
    document bigint NOT NULL,
    "group" text NOT NULL,
    certificate text NOT NULL,
    name text NOT NULL,
    scheme text NOT NULL,
    backend text NOT NULL,
    hybrid text NOT NULL,
    baseline boolean NOT NULL,
    family text NOT NULL,
    standing text NOT NULL,
    custom boolean NOT NULL,
    claims_constant_time boolean,
    compiler text,
    cflags text,
    status text NOT NULL,
    reason text,
    server_reason text,
    negotiated_group text,
    hello_bytes bigint,
    server_bytes bigint,
    finished_bytes bigint,
    client_us double precision,
    client_us_low double precision,
    client_us_high double precision,
    server_us double precision,
    server_us_low double precision,
    server_us_high double precision,
    total_us double precision,
    total_us_low double precision,
    total_us_high double precision
);
CREATE TABLE harness.tls_runs (
    document bigint NOT NULL,
    machine text NOT NULL,
    run text NOT NULL,
    started timestamp with time zone NOT NULL,
    partial boolean NOT NULL,
    openssl text NOT NULL,
    nginx text,
    clients integer,
    client_cores integer,
    cpu text,
    quiet_share double precision,
    CONSTRAINT tls_runs_started_check CHECK (isfinite(started))
);
CREATE VIEW harness.tls_latest AS
 SELECT DISTINCT ON (tls_runs.machine, tls_runs.openssl, tls_cases.certificate, tls_cases.name) tls_runs.document,
    tls_runs.machine,
    tls_runs.run,
    tls_runs.started,
    tls_runs.partial,
    tls_runs.openssl,
    tls_runs.nginx,
    tls_runs.clients,
    tls_runs.client_cores,
    tls_runs.cpu,
    tls_runs.quiet_share,
    tls_cases."group",
    tls_cases.certificate,
    tls_cases.name,
    tls_cases.scheme,
    tls_cases.backend,
    tls_cases.hybrid,
    tls_cases.baseline,
    tls_cases.family,
    tls_cases.standing,
    tls_cases.custom,
    tls_cases.claims_constant_time,
    tls_cases.compiler,
    tls_cases.cflags,
    tls_cases.status,
    tls_cases.reason,
    tls_cases.server_reason,
    tls_cases.negotiated_group,
    tls_cases.hello_bytes,
    tls_cases.server_bytes,
    tls_cases.finished_bytes,
    tls_cases.client_us,
    tls_cases.client_us_low,
    tls_cases.client_us_high,
    tls_cases.server_us,
    tls_cases.server_us_low,
    tls_cases.server_us_high,
    tls_cases.total_us,
    tls_cases.total_us_low,
    tls_cases.total_us_high
   FROM (harness.tls_runs
     JOIN harness.tls_cases USING (document))
  ORDER BY tls_runs.machine, tls_runs.openssl, tls_cases.certificate, tls_cases.name, (tls_cases.status = 'skipped'::text), tls_runs.started DESC, tls_runs.run DESC;
CREATE TABLE harness.tls_loads (
    document bigint NOT NULL,
    "group" text NOT NULL,
    certificate text NOT NULL,
    page_bytes bigint NOT NULL,
    mode text NOT NULL,
    samples bigint NOT NULL,
    handshakes_per_second double precision NOT NULL,
    handshakes_per_second_low double precision,
    handshakes_per_second_high double precision,
    latency_p50_us double precision NOT NULL,
    latency_p50_us_low double precision,
    latency_p50_us_high double precision,
    latency_p75_us double precision,
    latency_p90_us double precision,
    latency_p99_us double precision,
    server_cpu_us double precision NOT NULL,
    server_cpu_us_low double precision,
    server_cpu_us_high double precision,
    server_busy double precision NOT NULL,
    client_busy double precision NOT NULL,
    bottleneck text
);
COPY harness.campaigns (document, machine, campaign, started, scheme, family, backend, method, trials, failed_exchanges, effective_samples, log2_estimate, log2_low, log2_high, log2_predicted, predicted_kind, verdict) FROM stdin;
1	lab	study	2026-01-01 00:00:00+00	a	family	ref	plain	90	0	\N	\N	\N	-4.9	\N	\N	\N
\.
COPY harness.constant_time (document, entry, constant_time_valgrind, constant_time_divisions, constant_time_timing) FROM stdin;
10	0	\N	\N	failed
\.
COPY harness.documents (document, topic, machine, id, published, text) FROM stdin;
1	campaigns	lab	study	2026-12-25 18:50:21.870341+00	{"scheme": {"id": "a", "family": "family", "kind": null, "parameters": {}, "sizes": null, "notion": "unknown", "claims": {"source": null, "classical_bits": null, "quantum_bits": null, "log2_failure": null}, "standing": {"status": "unknown", "nist_category": null, "source": null}, "custom": false}, "backend": "ref", "compiler": null, "cflags": null, "method": "plain", "prediction": null, "format": 1, "id": "study", "machine": "lab", "started": "2026-01-01T00:00:00.000+00:00", "revision": {"version": "0", "commit": null, "dirty": null}, "seed": 1, "findings": {"trials": 90, "failed_exchanges": 0, "wrong_symbols": null, "failure_rate": {"log2_estimate": null, "log2_low": null, "log2_high": -4.9}, "wrong_symbol_rate": null, "verdict": null, "effective_samples": null, "failure_seeds": []}}
2	runs	edited	20260109T000000Z-abcdef	2026-12-25 18:50:21.877323+00	{\n"format": 1,\n"id": "20260109T000000Z-abcdef",\n"machine": "edited",\n"started": "2026-01-09T00:00:00.000+00:00",\n"command": ["harness","run"],\n"partial": false,\n"environment": {"cpu":"Made-up CPU","architecture":null,"cores":null,"microcode":null,"kernel":null,"governor":null,"turbo":null,"smt":null,"hypervisor":null,"load":null,"libraries":{}},\n"clock": {"name":"tsc","unit":"ticks","overhead":50.0,"per_ns":2.0,"passed_over":{}},\n"origin": "harness",\n"statistic": "median",\n"revision": null,\n"settings": null,\n"quiet_share": null,\n"schemes": [\n{"id":"edited","family":"family","kind":null,"parameters":{},"sizes":{"pk_bytes":1460,"sk_bytes":10,"ct_bytes":1461,"ss_bytes":32},"notion":"unknown","claims":{"source":null,"classical_bits":null,"quantum_bits":null,"log2_failure":null},"standing":{"status":"unknown","nist_category":null,"source":null},"custom":false}\n],\n"estimates": {\n\n},\n"entries": [\n{"scheme":"edited","backend":"ref","status":"ok","reason":null,"compiler":"gcc 12.2.0","cflags":"-O3","sk_bytes":null,"constant_time":null,"libraries":{},"checks":[],"binary_sha256":null,"layout":null,"code_bytes":null,"resident_bytes":null,"trials":null,"failed_exchanges":null,"failure_upper_bound":null,"quiet_share":null,"key_reuse":null,"constant_time_checks":[]}\n],\n"series": [\n{"entry":0,"operation":"keypair","median":1e+300,"ci_low":67.89999999999999,"ci_high":72.10000000000001,"processes":[67.2,67.89999999999999,68.6,69.3,70.0,70.7,71.4,72.10000000000001,72.8],"samples":90,"median_ns":35.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"encaps","median":1e+300,"ci_low":67.89999999999999,"ci_high":72.10000000000001,"processes":[67.2,67.89999999999999,68.6,69.3,70.0,70.7,71.4,72.10000000000001,72.8],"samples":90,"median_ns":35.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"decaps","median":1e+300,"ci_low":67.89999999999999,"ci_high":72.10000000000001,"processes":[67.2,67.89999999999999,68.6,69.3,70.0,70.7,71.4,72.10000000000001,72.8],"samples":90,"median_ns":35.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"exchange","median":1e+300,"ci_low":203.7,"ci_high":216.3,"processes":[201.6,203.7,205.79999999999998,207.9,210.0,212.1,214.20000000000002,216.3,218.4],"samples":90,"median_ns":105.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}}\n],\n"crc32": "8381db36"\n}\n
3	runs	fixture	20261225T051558Z-19ca5a	2026-12-25 18:50:21.886574+00	{\n"format": 1,\n"id": "20261225T051558Z-19ca5a",\n"machine": "fixture",\n"started": "2026-12-25T05:15:58.038+00:00",\n"command": ["harness","run","newhope-usenix/avx2","x25519","my-ring/ref","--params","examples/sets.toml","--quick","--machine","fixture","--results","…/fx"],\n"partial": false,\n"environment": {"cpu":"AMD EPYC (family 25, model 1)","architecture":"x86_64","cores":2,"microcode":"0x1000065","kernel":"7.3.0-fc-v793","governor":null,"turbo":null,"smt":false,"hypervisor":"kvm","load":4.35,"libraries":{"python":"3.11.7","glibc":"2.36"}},\n"clock": {"name":"tsc","unit":"ticks","overhead":73.0,"per_ns":2.4448,"passed_over":{"perf-cycles":"the kernel offers no cycle counter (No such file or directory); a virtual machine needs a virtual PMU"}},\n"origin": "harness",\n"statistic": "median",\n"revision": {"version":"0.1.0","commit":"537cd66da06139222008df94bef532cc6956360a","dirty":true},\n"settings": {"effort":"quick","seed":3707592281,"processes":6,"budget_ns":16666666,"core":1,"cflags":[],"clock":null,"timeout_seconds":30,"constant_time":false},\n"quiet_share": 0.944,\n"schemes": [\n{"id":"newhope-usenix","family":"newhope","kind":"newhope","parameters":{"noise":"cbd:16","n":1024,"q":12289,"layout":"usenix"},"sizes":{"pk_bytes":1824,"sk_bytes":2048,"ct_bytes":2048,"ss_bytes":32},"notion":"cpa","claims":{"source":"Alkim, Ducas, Pöppelmann and Schwabe, USENIX Security 2016: the cheapest attack by their method, rounded down, and the failure bound of the main text","classical_bits":281.0,"quantum_bits":255.0,"log2_failure":-60.0},"standing":{"status":"unknown","nist_category":null,"source":null},"custom":false},\n{"id":"x25519","family":"classical","kind":null,"parameters":{},"sizes":{"pk_bytes":32,"sk_bytes":32,"ct_bytes":32,"ss_bytes":32},"notion":"cpa","claims":{"source":null,"classical_bits":null,"quantum_bits":null,"log2_failure":null},"standing":{"status":"standardised","nist_category":null,"source":"RFC 7748; a quantum computer breaks it"},"custom":false},\n{"id":"my-ring","family":"ringprime","kind":"ringprime","parameters":{"noise":"uniform:5","q":10111,"m":337},"sizes":{"pk_bytes":588,"sk_bytes":588,"ct_bytes":630,"ss_bytes":42},"notion":"cpa","claims":{"source":null,"classical_bits":null,"quantum_bits":null,"log2_failure":null},"standing":{"status":"experimental","nist_category":null,"source":null},"custom":true}\n],\n"estimates": {\n"newhope-usenix":{"log2_failure":-112.23537888141917,"failure_kind":"estimate","failure_method":"projection on each of 16 faces, with the hint's offset","log2_wrong_symbols":-112.23537888141917,"security_kind":"estimate","security_method":"core-SVP, σ = 2.828, up to 2048 samples","primal_block":967,"primal_samples":1100,"classical_bits":282.829369098679,"quantum_bits":256.50386552386004,"plausible_bits":200.67063090132095,"dual_block":962,"dual_samples":1099,"dual_classical_bits":281.3669628468761,"dual_quantum_bits":255.1775787321131,"dual_plausible_bits":199.63303715312384,"leaves_out":"Core-SVP prices one sieve and nothing else: no memory, repetitions or key search. Attacks that use the ring's structure are left out.","renyi_order":9.0,"renyi_divergence":1.000635730257694,"log2_renyi_exchange":4.694392211874495},\n"my-ring":{"log2_failure":-7.151747972797384,"failure_kind":"estimate","failure_method":"chains of dependent products, one-bit hint","log2_wrong_symbols":-7.151747972797384,"security_kind":"estimate","security_method":"core-SVP, σ = 3.162, up to 672 samples","primal_block":266,"primal_samples":408,"classical_bits":77.80001259591377,"quantum_bits":70.55845732093772,"plausible_bits":55.19998740408622,"dual_block":266,"dual_samples":408,"dual_classical_bits":77.80001259591377,"dual_quantum_bits":70.55845732093772,"dual_plausible_bits":55.19998740408622,"leaves_out":"Core-SVP prices one sieve and nothing else: no memory, repetitions or key search. Attacks that use the ring's structure are left out. Errors cluster in a prime ring, so at high rates fewer exchanges fail.","renyi_order":9.0,"renyi_divergence":2.0274230976156846,"log2_renyi_exchange":1713.0072833551676}\n},\n"entries": [\n{"scheme":"newhope-usenix","backend":"avx2","status":"ok","reason":null,"compiler":"gcc 12.2.0","cflags":"-O3","sk_bytes":2048,"constant_time":true,"libraries":{},"checks":[{"name":"descriptor","status":"ok","reason":null},{"name":"round-trip","status":"ok","reason":null},{"name":"known-answer","status":"ok","reason":null},{"name":"odd-addresses","status":"ok","reason":null},{"name":"tampered-ciphertext","status":"ok","reason":null},{"name":"arbitrary-ciphertext","status":"ok","reason":null},{"name":"components","status":"ok","reason":null},{"name":"agreement","status":"ok","reason":null},{"name":"footprint","status":"ok","reason":null},{"name":"teardown","status":"ok","reason":null}],"binary_sha256":"a81fc76c6416fc4988f6a2c00dbc94ef2e81c5a02a1d856b6f4f19f11e419784","layout":"fixed","code_bytes":38976,"resident_bytes":0,"trials":2578,"failed_exchanges":0,"failure_upper_bound":0.0011613624403318177,"quiet_share":0.833,"key_reuse":false,"constant_time_checks":[]},\n{"scheme":"x25519","backend":"openssl-3.0.22","status":"ok","reason":null,"compiler":null,"cflags":null,"sk_bytes":32,"constant_time":null,"libraries":{"openssl":"3.0.22"},"checks":[{"name":"descriptor","status":"ok","reason":null},{"name":"round-trip","status":"ok","reason":null},{"name":"known-answer","status":"skipped","reason":"no digest is known for it"},{"name":"odd-addresses","status":"ok","reason":null},{"name":"tampered-ciphertext","status":"ok","reason":null},{"name":"arbitrary-ciphertext","status":"ok","reason":null},{"name":"components","status":"skipped","reason":"it has none"},{"name":"agreement","status":"ok","reason":null},{"name":"footprint","status":"ok","reason":null},{"name":"teardown","status":"ok","reason":null}],"binary_sha256":"bfd0e000237e4db6715d76061bc877c17e07c666aa29f03e6eb47d31b94b8d5a","layout":"fixed","code_bytes":null,"resident_bytes":224703,"trials":425,"failed_exchanges":0,"failure_upper_bound":0.0070239974250077865,"quiet_share":1.0,"key_reuse":false,"constant_time_checks":[]},\n{"scheme":"my-ring","backend":"ref","status":"ok","reason":null,"compiler":"gcc 12.2.0","cflags":"-O3","sk_bytes":588,"constant_time":true,"libraries":{},"checks":[{"name":"descriptor","status":"ok","reason":null},{"name":"round-trip","status":"ok","reason":null},{"name":"known-answer","status":"skipped","reason":"no digest is known for it"},{"name":"odd-addresses","status":"ok","reason":null},{"name":"tampered-ciphertext","status":"ok","reason":null},{"name":"arbitrary-ciphertext","status":"ok","reason":null},{"name":"components","status":"ok","reason":null},{"name":"agreement","status":"ok","reason":null},{"name":"footprint","status":"ok","reason":null},{"name":"teardown","status":"ok","reason":null}],"binary_sha256":"d92e08bb93841c605bab2a70853e6a6f25742bd1f898a1bb10ab869d10c7e483","layout":"fixed","code_bytes":56798,"resident_bytes":0,"trials":814,"failed_exchanges":6,"failure_upper_bound":0.014496227365454126,"quiet_share":1.0,"key_reuse":false,"constant_time_checks":[]}\n],\n"series": [\n{"entry":0,"operation":"keypair","median":19766.4,"ci_low":19403.8,"ci_high":29952.8,"processes":[19403.8,19981.7,19518.2,19551.1,29952.8,20686.6],"samples":2220,"median_ns":8083.0,"estimated_cycles":26221.5,"footprint":{"stack_bytes":17824,"heap_bytes":0,"random_bytes":64,"random_calls":2}},\n{"entry":0,"operation":"encaps","median":26095.75,"ci_low":25704.1,"ci_high":37493.8,"processes":[25704.1,26279.7,25717.8,25911.8,37493.8,27426.3],"samples":2383,"median_ns":10671.24,"estimated_cycles":34617.8,"footprint":{"stack_bytes":20000,"heap_bytes":0,"random_bytes":32,"random_calls":1}},\n{"entry":0,"operation":"decaps","median":3432.15,"ci_low":3308.0,"ci_high":4799.9,"processes":[3308.0,3479.7,3384.6,3311.4,4799.9,3509.4],"samples":2383,"median_ns":1403.5,"estimated_cycles":4551.6,"footprint":{"stack_bytes":9024,"heap_bytes":0,"random_bytes":0,"random_calls":0}},\n{"entry":0,"operation":"exchange","median":49330.25,"ci_low":48430.5,"ci_high":72629.2,"processes":[48430.5,49838.1,48739.4,48822.4,72629.2,53400.0],"samples":2220,"median_ns":20172.43,"estimated_cycles":65440.0,"footprint":{"stack_bytes":20000,"heap_bytes":0,"random_bytes":96,"random_calls":3}},\n{"entry":0,"operation":"gen_a","median":10461.2,"ci_low":10119.4,"ci_high":15826.2,"processes":[10400.2,10357.9,10119.4,10522.2,15826.2,10580.0],"samples":2119,"median_ns":4277.85,"estimated_cycles":13879.3,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"ntt","median":893.95,"ci_low":888.2,"ci_high":992.6,"processes":[889.1,889.2,898.7,888.2,992.6,911.1],"samples":1561,"median_ns":365.56,"estimated_cycles":1185.6,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"invntt","median":998.85,"ci_low":996.2,"ci_high":1182.2,"processes":[998.3,998.0,996.2,999.4,1182.2,1001.6],"samples":1586,"median_ns":408.46,"estimated_cycles":1325.2,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"noise","median":3610.3,"ci_low":3608.1,"ci_high":3943.3,"processes":[3608.9,3608.1,3609.8,3610.8,3943.3,3668.9],"samples":1046,"median_ns":1476.35,"estimated_cycles":4789.3,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"helprec","median":803.15,"ci_low":800.5,"ci_high":962.1,"processes":[801.7,802.8,803.5,800.5,962.1,807.5],"samples":1542,"median_ns":328.43,"estimated_cycles":1065.1,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"rec","median":341.0,"ci_low":340.8,"ci_high":394.7,"processes":[340.8,342.2,341.1,340.8,394.7,340.9],"samples":1757,"median_ns":139.44,"estimated_cycles":452.2,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":1,"operation":"keypair","median":115983.75,"ci_low":111677.5,"ci_high":141501.0,"processes":[115342.7,115481.4,116486.1,111677.5,141501.0,126841.7],"samples":225,"median_ns":47427.98,"estimated_cycles":153870.3,"footprint":{"stack_bytes":2120,"heap_bytes":6940,"random_bytes":null,"random_calls":null}},\n{"entry":1,"operation":"encaps","median":214379.3,"ci_low":209569.3,"ci_high":244587.7,"processes":[213563.3,213632.6,215126.0,209569.3,244587.7,233973.1],"samples":227,"median_ns":87663.8,"estimated_cycles":284407.2,"footprint":{"stack_bytes":2104,"heap_bytes":7124,"random_bytes":null,"random_calls":null}},\n{"entry":1,"operation":"decaps","median":99740.25,"ci_low":99490.9,"ci_high":105372.6,"processes":[99610.6,99537.9,99869.9,99490.9,102127.1,105372.6],"samples":227,"median_ns":40787.65,"estimated_cycles":132317.8,"footprint":{"stack_bytes":1040,"heap_bytes":4220,"random_bytes":null,"random_calls":null}},\n{"entry":1,"operation":"exchange","median":431086.6,"ci_low":423104.3,"ci_high":528898.5,"processes":[429566.9,428684.7,432606.3,423104.3,528898.5,472371.3],"samples":225,"median_ns":176287.99,"estimated_cycles":571889.6,"footprint":{"stack_bytes":2120,"heap_bytes":7124,"random_bytes":null,"random_calls":null}},\n{"entry":1,"operation":"setup","median":4842918.5,"ci_low":4453541.7,"ci_high":6076028.4,"processes":[4702703.4,4455622.3,5271839.6,4453541.7,6076028.4,4983133.6],"samples":6,"median_ns":1980454.99,"estimated_cycles":6421461.5,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":2,"operation":"keypair","median":53190.95,"ci_low":52796.9,"ci_high":55963.1,"processes":[53425.9,52956.0,52862.2,52796.9,55963.1,54888.2],"samples":545,"median_ns":21751.2,"estimated_cycles":70428.7,"footprint":{"stack_bytes":8160,"heap_bytes":0,"random_bytes":32,"random_calls":1}},\n{"entry":2,"operation":"encaps","median":93993.25,"ci_low":93005.1,"ci_high":101081.8,"processes":[94746.8,93239.7,93005.1,93006.8,99152.0,101081.8],"samples":554,"median_ns":38436.33,"estimated_cycles":124453.1,"footprint":{"stack_bytes":9376,"heap_bytes":0,"random_bytes":32,"random_calls":1}},\n{"entry":2,"operation":"decaps","median":36889.9,"ci_low":36550.8,"ci_high":40872.2,"processes":[37130.3,36649.5,36570.2,36550.8,38965.8,40872.2],"samples":554,"median_ns":15085.26,"estimated_cycles":48844.7,"footprint":{"stack_bytes":7552,"heap_bytes":0,"random_bytes":0,"random_calls":0}},\n{"entry":2,"operation":"exchange","median":184825.8,"ci_low":182350.0,"ci_high":201233.5,"processes":[186718.9,182932.7,182417.5,182350.0,195444.0,201233.5],"samples":545,"median_ns":75580.16,"estimated_cycles":244720.4,"footprint":{"stack_bytes":9376,"heap_bytes":0,"random_bytes":64,"random_calls":2}},\n{"entry":2,"operation":"noise","median":2569.25,"ci_low":2566.1,"ci_high":2580.8,"processes":[2575.0,2568.8,2566.1,2569.6,2580.8,2568.9],"samples":2208,"median_ns":1050.67,"estimated_cycles":3404.1,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":2,"operation":"ntt","median":23264.2,"ci_low":23219.5,"ci_high":24496.9,"processes":[23496.0,23291.4,23226.7,23237.0,24496.9,23219.5],"samples":670,"median_ns":9513.66,"estimated_cycles":30853.5,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":2,"operation":"invntt","median":34740.35,"ci_low":34677.5,"ci_high":37049.2,"processes":[34898.5,34740.5,34677.5,34721.4,37049.2,34740.2],"samples":507,"median_ns":14207.16,"estimated_cycles":46061.0,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":2,"operation":"poly_mul","median":58571.75,"ci_low":58209.0,"ci_high":63007.1,"processes":[58909.6,58233.9,58209.0,58218.9,63007.1,59520.6],"samples":211,"median_ns":23951.55,"estimated_cycles":77553.1,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":2,"operation":"helprec","median":979.75,"ci_low":976.3,"ci_high":1009.1,"processes":[981.5,977.8,979.9,976.3,1009.1,979.6],"samples":1305,"median_ns":400.66,"estimated_cycles":1297.7,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":2,"operation":"rec","median":697.15,"ci_low":696.9,"ci_high":725.4,"processes":[696.9,697.3,696.9,697.4,725.4,697.0],"samples":1735,"median_ns":285.1,"estimated_cycles":924.7,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}}\n],\n"crc32": "4fc5ce82"\n}\n
4	runs	lab	20260101T000000Z-abcdef	2026-12-25 18:50:21.896124+00	{\n"format": 1,\n"id": "20260101T000000Z-abcdef",\n"machine": "lab",\n"started": "2026-01-01T00:00:00.000+00:00",\n"command": ["harness","run"],\n"partial": false,\n"environment": {"cpu":"Made-up CPU","architecture":null,"cores":null,"microcode":null,"kernel":null,"governor":null,"turbo":null,"smt":null,"hypervisor":null,"load":null,"libraries":{}},\n"clock": {"name":"tsc","unit":"ticks","overhead":50.0,"per_ns":2.0,"passed_over":{}},\n"origin": "harness",\n"statistic": "median",\n"revision": null,\n"settings": null,\n"quiet_share": null,\n"schemes": [\n{"id":"a","family":"family","kind":null,"parameters":{},"sizes":{"pk_bytes":1460,"sk_bytes":10,"ct_bytes":1461,"ss_bytes":32},"notion":"unknown","claims":{"source":null,"classical_bits":null,"quantum_bits":null,"log2_failure":null},"standing":{"status":"unknown","nist_category":null,"source":null},"custom":false}\n],\n"estimates": {\n\n},\n"entries": [\n{"scheme":"a","backend":"ref","status":"ok","reason":null,"compiler":"gcc 12.2.0","cflags":"-O3","sk_bytes":null,"constant_time":true,"libraries":{},"checks":[],"binary_sha256":"abababababababababababababababababababababababababababababababab","layout":null,"code_bytes":null,"resident_bytes":null,"trials":null,"failed_exchanges":null,"failure_upper_bound":null,"quiet_share":null,"key_reuse":null,"constant_time_checks":[]}\n],\n"series": [\n{"entry":0,"operation":"keypair","median":100.0,"ci_low":97.0,"ci_high":103.0,"processes":[96.0,97.0,98.0,99.0,100.0,101.0,102.0,103.0,104.0],"samples":90,"median_ns":50.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"encaps","median":100.0,"ci_low":97.0,"ci_high":103.0,"processes":[96.0,97.0,98.0,99.0,100.0,101.0,102.0,103.0,104.0],"samples":90,"median_ns":50.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"decaps","median":100.0,"ci_low":97.0,"ci_high":103.0,"processes":[96.0,97.0,98.0,99.0,100.0,101.0,102.0,103.0,104.0],"samples":90,"median_ns":50.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"exchange","median":300.0,"ci_low":291.0,"ci_high":309.0,"processes":[288.0,291.0,294.0,297.0,300.0,303.0,306.0,309.0,312.0],"samples":90,"median_ns":150.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}}\n],\n"crc32": "7158808c"\n}\n
5	runs	lab	20260102T000000Z-abcdef	2026-12-25 18:50:21.902464+00	{\n"format": 1,\n"id": "20260102T000000Z-abcdef",\n"machine": "lab",\n"started": "2026-01-02T00:00:00.000+00:00",\n"command": ["harness","run"],\n"partial": false,\n"environment": {"cpu":"Made-up CPU","architecture":null,"cores":null,"microcode":null,"kernel":null,"governor":null,"turbo":null,"smt":null,"hypervisor":null,"load":null,"libraries":{}},\n"clock": {"name":"tsc","unit":"ticks","overhead":50.0,"per_ns":2.0,"passed_over":{}},\n"origin": "harness",\n"statistic": "median",\n"revision": null,\n"settings": null,\n"quiet_share": null,\n"schemes": [\n{"id":"a","family":"family","kind":null,"parameters":{},"sizes":{"pk_bytes":1460,"sk_bytes":10,"ct_bytes":1461,"ss_bytes":32},"notion":"unknown","claims":{"source":null,"classical_bits":null,"quantum_bits":null,"log2_failure":null},"standing":{"status":"unknown","nist_category":null,"source":null},"custom":false}\n],\n"estimates": {\n\n},\n"entries": [\n{"scheme":"a","backend":"ref","status":"ok","reason":null,"compiler":"gcc 12.2.0","cflags":"-O3","sk_bytes":null,"constant_time":true,"libraries":{},"checks":[],"binary_sha256":"abababababababababababababababababababababababababababababababab","layout":null,"code_bytes":null,"resident_bytes":null,"trials":null,"failed_exchanges":null,"failure_upper_bound":null,"quiet_share":null,"key_reuse":null,"constant_time_checks":[]}\n],\n"series": [\n{"entry":0,"operation":"keypair","median":100.0,"ci_low":97.0,"ci_high":103.0,"processes":[96.0,97.0,98.0,99.0,100.0,101.0,102.0,103.0,104.0],"samples":90,"median_ns":50.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"encaps","median":100.0,"ci_low":97.0,"ci_high":103.0,"processes":[96.0,97.0,98.0,99.0,100.0,101.0,102.0,103.0,104.0],"samples":90,"median_ns":50.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"decaps","median":100.0,"ci_low":97.0,"ci_high":103.0,"processes":[96.0,97.0,98.0,99.0,100.0,101.0,102.0,103.0,104.0],"samples":90,"median_ns":50.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"exchange","median":300.0,"ci_low":291.0,"ci_high":309.0,"processes":[288.0,291.0,294.0,297.0,300.0,303.0,306.0,309.0,312.0],"samples":90,"median_ns":150.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}}\n],\n"crc32": "704119bc"\n}\n
6	runs	lab	20260103T000000Z-abcdef	2026-12-25 18:50:21.908348+00	{\n"format": 1,\n"id": "20260103T000000Z-abcdef",\n"machine": "lab",\n"started": "2026-01-03T00:00:00.000+00:00",\n"command": ["harness","run"],\n"partial": false,\n"environment": {"cpu":"Made-up CPU","architecture":null,"cores":null,"microcode":null,"kernel":null,"governor":null,"turbo":null,"smt":null,"hypervisor":null,"load":null,"libraries":{}},\n"clock": {"name":"tsc","unit":"ticks","overhead":50.0,"per_ns":2.0,"passed_over":{}},\n"origin": "harness",\n"statistic": "median",\n"revision": null,\n"settings": null,\n"quiet_share": null,\n"schemes": [\n{"id":"a","family":"family","kind":null,"parameters":{},"sizes":{"pk_bytes":1460,"sk_bytes":10,"ct_bytes":1461,"ss_bytes":32},"notion":"unknown","claims":{"source":null,"classical_bits":null,"quantum_bits":null,"log2_failure":null},"standing":{"status":"unknown","nist_category":null,"source":null},"custom":false}\n],\n"estimates": {\n\n},\n"entries": [\n{"scheme":"a","backend":"ref","status":"ok","reason":null,"compiler":"gcc 12.2.0","cflags":"-O3","sk_bytes":null,"constant_time":true,"libraries":{},"checks":[],"binary_sha256":"abababababababababababababababababababababababababababababababab","layout":null,"code_bytes":null,"resident_bytes":null,"trials":null,"failed_exchanges":null,"failure_upper_bound":null,"quiet_share":null,"key_reuse":null,"constant_time_checks":[]}\n],\n"series": [\n{"entry":0,"operation":"keypair","median":100.0,"ci_low":97.0,"ci_high":103.0,"processes":[96.0,97.0,98.0,99.0,100.0,101.0,102.0,103.0,104.0],"samples":90,"median_ns":50.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"encaps","median":100.0,"ci_low":97.0,"ci_high":103.0,"processes":[96.0,97.0,98.0,99.0,100.0,101.0,102.0,103.0,104.0],"samples":90,"median_ns":50.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"decaps","median":100.0,"ci_low":97.0,"ci_high":103.0,"processes":[96.0,97.0,98.0,99.0,100.0,101.0,102.0,103.0,104.0],"samples":90,"median_ns":50.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"exchange","median":300.0,"ci_low":291.0,"ci_high":309.0,"processes":[288.0,291.0,294.0,297.0,300.0,303.0,306.0,309.0,312.0],"samples":90,"median_ns":150.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}}\n],\n"crc32": "70b66eac"\n}\n
7	runs	lab	20260104T000000Z-abcdef	2026-12-25 18:50:21.914101+00	{\n"format": 1,\n"id": "20260104T000000Z-abcdef",\n"machine": "lab",\n"started": "2026-01-04T00:00:00.000+00:00",\n"command": ["harness","run"],\n"partial": false,\n"environment": {"cpu":"Made-up CPU","architecture":null,"cores":null,"microcode":null,"kernel":null,"governor":null,"turbo":null,"smt":null,"hypervisor":null,"load":null,"libraries":{}},\n"clock": {"name":"tsc","unit":"ticks","overhead":50.0,"per_ns":2.0,"passed_over":{}},\n"origin": "harness",\n"statistic": "median",\n"revision": null,\n"settings": null,\n"quiet_share": null,\n"schemes": [\n{"id":"a","family":"family","kind":null,"parameters":{},"sizes":{"pk_bytes":1460,"sk_bytes":10,"ct_bytes":1461,"ss_bytes":32},"notion":"unknown","claims":{"source":null,"classical_bits":null,"quantum_bits":null,"log2_failure":null},"standing":{"status":"unknown","nist_category":null,"source":null},"custom":false}\n],\n"estimates": {\n\n},\n"entries": [\n{"scheme":"a","backend":"ref","status":"ok","reason":null,"compiler":"gcc 12.2.0","cflags":"-O3","sk_bytes":null,"constant_time":true,"libraries":{},"checks":[],"binary_sha256":"abababababababababababababababababababababababababababababababab","layout":null,"code_bytes":null,"resident_bytes":null,"trials":null,"failed_exchanges":null,"failure_upper_bound":null,"quiet_share":null,"key_reuse":null,"constant_time_checks":[]}\n],\n"series": [\n{"entry":0,"operation":"keypair","median":100.0,"ci_low":97.0,"ci_high":103.0,"processes":[96.0,97.0,98.0,99.0,100.0,101.0,102.0,103.0,104.0],"samples":90,"median_ns":50.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"encaps","median":100.0,"ci_low":97.0,"ci_high":103.0,"processes":[96.0,97.0,98.0,99.0,100.0,101.0,102.0,103.0,104.0],"samples":90,"median_ns":50.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"decaps","median":100.0,"ci_low":97.0,"ci_high":103.0,"processes":[96.0,97.0,98.0,99.0,100.0,101.0,102.0,103.0,104.0],"samples":90,"median_ns":50.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"exchange","median":300.0,"ci_low":291.0,"ci_high":309.0,"processes":[288.0,291.0,294.0,297.0,300.0,303.0,306.0,309.0,312.0],"samples":90,"median_ns":150.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}}\n],\n"crc32": "72722bdc"\n}\n
8	runs	lab	20260105T000000Z-abcdef	2026-12-25 18:50:21.91971+00	{\n"format": 1,\n"id": "20260105T000000Z-abcdef",\n"machine": "lab",\n"started": "2026-01-05T00:00:00.000+00:00",\n"command": ["harness","run"],\n"partial": false,\n"environment": {"cpu":"Made-up CPU","architecture":null,"cores":null,"microcode":null,"kernel":null,"governor":null,"turbo":null,"smt":null,"hypervisor":null,"load":null,"libraries":{}},\n"clock": {"name":"tsc","unit":"ticks","overhead":50.0,"per_ns":2.0,"passed_over":{}},\n"origin": "harness",\n"statistic": "median",\n"revision": null,\n"settings": null,\n"quiet_share": null,\n"schemes": [\n{"id":"a","family":"family","kind":null,"parameters":{},"sizes":{"pk_bytes":1460,"sk_bytes":10,"ct_bytes":1461,"ss_bytes":32},"notion":"unknown","claims":{"source":null,"classical_bits":null,"quantum_bits":null,"log2_failure":null},"standing":{"status":"unknown","nist_category":null,"source":null},"custom":false}\n],\n"estimates": {\n\n},\n"entries": [\n{"scheme":"a","backend":"ref","status":"ok","reason":null,"compiler":"gcc 12.2.0","cflags":"-O3","sk_bytes":null,"constant_time":true,"libraries":{},"checks":[],"binary_sha256":"abababababababababababababababababababababababababababababababab","layout":null,"code_bytes":null,"resident_bytes":null,"trials":null,"failed_exchanges":null,"failure_upper_bound":null,"quiet_share":null,"key_reuse":null,"constant_time_checks":[]}\n],\n"series": [\n{"entry":0,"operation":"keypair","median":150.0,"ci_low":145.5,"ci_high":154.5,"processes":[144.0,145.5,147.0,148.5,150.0,151.5,153.0,154.5,156.0],"samples":90,"median_ns":75.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"encaps","median":150.0,"ci_low":145.5,"ci_high":154.5,"processes":[144.0,145.5,147.0,148.5,150.0,151.5,153.0,154.5,156.0],"samples":90,"median_ns":75.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"decaps","median":150.0,"ci_low":145.5,"ci_high":154.5,"processes":[144.0,145.5,147.0,148.5,150.0,151.5,153.0,154.5,156.0],"samples":90,"median_ns":75.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"exchange","median":450.0,"ci_low":436.5,"ci_high":463.5,"processes":[432.0,436.5,441.0,445.5,450.0,454.5,459.0,463.5,468.0],"samples":90,"median_ns":225.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}}\n],\n"crc32": "9298158f"\n}\n
9	runs	lab	20260106T000000Z-abcdef	2026-12-25 18:50:21.925082+00	{\n"format": 1,\n"id": "20260106T000000Z-abcdef",\n"machine": "lab",\n"started": "2026-01-06T00:00:00.000+00:00",\n"command": ["harness","run"],\n"partial": false,\n"environment": {"cpu":"Made-up CPU","architecture":null,"cores":null,"microcode":null,"kernel":null,"governor":null,"turbo":null,"smt":null,"hypervisor":null,"load":null,"libraries":{}},\n"clock": {"name":"tsc","unit":"ticks","overhead":50.0,"per_ns":2.0,"passed_over":{}},\n"origin": "harness",\n"statistic": "median",\n"revision": null,\n"settings": null,\n"quiet_share": null,\n"schemes": [\n{"id":"a","family":"family","kind":null,"parameters":{},"sizes":{"pk_bytes":1460,"sk_bytes":10,"ct_bytes":1461,"ss_bytes":32},"notion":"unknown","claims":{"source":null,"classical_bits":null,"quantum_bits":null,"log2_failure":null},"standing":{"status":"unknown","nist_category":null,"source":null},"custom":false}\n],\n"estimates": {\n\n},\n"entries": [\n{"scheme":"a","backend":"ref","status":"ok","reason":null,"compiler":"gcc 12.2.0","cflags":"-O3","sk_bytes":null,"constant_time":true,"libraries":{},"checks":[],"binary_sha256":"abababababababababababababababababababababababababababababababab","layout":null,"code_bytes":null,"resident_bytes":null,"trials":null,"failed_exchanges":null,"failure_upper_bound":null,"quiet_share":null,"key_reuse":null,"constant_time_checks":[]}\n],\n"series": [\n{"entry":0,"operation":"keypair","median":150.0,"ci_low":145.5,"ci_high":154.5,"processes":[144.0,145.5,147.0,148.5,150.0,151.5,153.0,154.5,156.0],"samples":90,"median_ns":75.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"encaps","median":150.0,"ci_low":145.5,"ci_high":154.5,"processes":[144.0,145.5,147.0,148.5,150.0,151.5,153.0,154.5,156.0],"samples":90,"median_ns":75.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"decaps","median":150.0,"ci_low":145.5,"ci_high":154.5,"processes":[144.0,145.5,147.0,148.5,150.0,151.5,153.0,154.5,156.0],"samples":90,"median_ns":75.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"exchange","median":450.0,"ci_low":436.5,"ci_high":463.5,"processes":[432.0,436.5,441.0,445.5,450.0,454.5,459.0,463.5,468.0],"samples":90,"median_ns":225.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}}\n],\n"crc32": "bd9f78cd"\n}\n
10	runs	lab	20260107T000000Z-abcdef	2026-12-25 18:50:21.930292+00	{\n"format": 1,\n"id": "20260107T000000Z-abcdef",\n"machine": "lab",\n"started": "2026-01-07T00:00:00.000+00:00",\n"command": ["harness","run"],\n"partial": false,\n"environment": {"cpu":"Made-up CPU","architecture":null,"cores":null,"microcode":null,"kernel":null,"governor":null,"turbo":null,"smt":null,"hypervisor":null,"load":null,"libraries":{}},\n"clock": {"name":"tsc","unit":"ticks","overhead":50.0,"per_ns":2.0,"passed_over":{}},\n"origin": "harness",\n"statistic": "median",\n"revision": null,\n"settings": null,\n"quiet_share": null,\n"schemes": [\n{"id":"a","family":"family","kind":null,"parameters":{},"sizes":{"pk_bytes":1460,"sk_bytes":10,"ct_bytes":1461,"ss_bytes":32},"notion":"unknown","claims":{"source":null,"classical_bits":null,"quantum_bits":null,"log2_failure":null},"standing":{"status":"unknown","nist_category":null,"source":null},"custom":false}\n],\n"estimates": {\n\n},\n"entries": [\n{"scheme":"a","backend":"ref","status":"ok","reason":null,"compiler":"gcc 12.2.0","cflags":"-O3","sk_bytes":null,"constant_time":true,"libraries":{},"checks":[],"binary_sha256":"abababababababababababababababababababababababababababababababab","layout":null,"code_bytes":null,"resident_bytes":null,"trials":null,"failed_exchanges":null,"failure_upper_bound":null,"quiet_share":null,"key_reuse":null,"constant_time_checks":[{"name":"timing","status":"failed","reason":"it varies"}]}\n],\n"series": [\n{"entry":0,"operation":"keypair","median":150.0,"ci_low":145.5,"ci_high":154.5,"processes":[144.0,145.5,147.0,148.5,150.0,151.5,153.0,154.5,156.0],"samples":90,"median_ns":75.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"encaps","median":150.0,"ci_low":145.5,"ci_high":154.5,"processes":[144.0,145.5,147.0,148.5,150.0,151.5,153.0,154.5,156.0],"samples":90,"median_ns":75.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"decaps","median":150.0,"ci_low":145.5,"ci_high":154.5,"processes":[144.0,145.5,147.0,148.5,150.0,151.5,153.0,154.5,156.0],"samples":90,"median_ns":75.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"exchange","median":450.0,"ci_low":436.5,"ci_high":463.5,"processes":[432.0,436.5,441.0,445.5,450.0,454.5,459.0,463.5,468.0],"samples":90,"median_ns":225.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}}\n],\n"crc32": "5274c48c"\n}\n
11	runs	lab	20260108T000000Z-abcdef	2026-12-25 18:50:21.936449+00	{\n"format": 1,\n"id": "20260108T000000Z-abcdef",\n"machine": "lab",\n"started": "2026-01-08T00:00:00.000+00:00",\n"command": ["harness","run"],\n"partial": false,\n"environment": {"cpu":"Made-up CPU","architecture":null,"cores":null,"microcode":null,"kernel":null,"governor":null,"turbo":null,"smt":null,"hypervisor":null,"load":null,"libraries":{}},\n"clock": {"name":"tsc","unit":"ticks","overhead":50.0,"per_ns":2.0,"passed_over":{}},\n"origin": "harness",\n"statistic": "median",\n"revision": null,\n"settings": null,\n"quiet_share": null,\n"schemes": [\n{"id":"a","family":"family","kind":null,"parameters":{},"sizes":{"pk_bytes":1460,"sk_bytes":10,"ct_bytes":1461,"ss_bytes":32},"notion":"unknown","claims":{"source":null,"classical_bits":null,"quantum_bits":null,"log2_failure":null},"standing":{"status":"unknown","nist_category":null,"source":null},"custom":false}\n],\n"estimates": {\n\n},\n"entries": [\n{"scheme":"a","backend":"ref","status":"ok","reason":null,"compiler":"gcc 12.2.0","cflags":"-O3","sk_bytes":null,"constant_time":true,"libraries":{},"checks":[],"binary_sha256":"abababababababababababababababababababababababababababababababab","layout":null,"code_bytes":null,"resident_bytes":null,"trials":null,"failed_exchanges":null,"failure_upper_bound":null,"quiet_share":null,"key_reuse":null,"constant_time_checks":[]}\n],\n"series": [\n{"entry":0,"operation":"keypair","median":150.0,"ci_low":145.5,"ci_high":154.5,"processes":[144.0,145.5,147.0,148.5,150.0,151.5,153.0,154.5,156.0],"samples":90,"median_ns":75.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"encaps","median":150.0,"ci_low":145.5,"ci_high":154.5,"processes":[144.0,145.5,147.0,148.5,150.0,151.5,153.0,154.5,156.0],"samples":90,"median_ns":75.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"decaps","median":150.0,"ci_low":145.5,"ci_high":154.5,"processes":[144.0,145.5,147.0,148.5,150.0,151.5,153.0,154.5,156.0],"samples":90,"median_ns":75.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"exchange","median":450.0,"ci_low":436.5,"ci_high":463.5,"processes":[432.0,436.5,441.0,445.5,450.0,454.5,459.0,463.5,468.0],"samples":90,"median_ns":225.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}}\n],\n"crc32": "82a87986"\n}\n
12	runs	lab	20260109T000000Z-abcdef	2026-12-25 18:50:21.941408+00	{\n"format": 1,\n"id": "20260109T000000Z-abcdef",\n"machine": "lab",\n"started": "2026-01-09T00:00:00.000+00:00",\n"command": ["harness","run"],\n"partial": false,\n"environment": {"cpu":"Made-up CPU","architecture":null,"cores":null,"microcode":null,"kernel":null,"governor":null,"turbo":null,"smt":null,"hypervisor":null,"load":null,"libraries":{}},\n"clock": {"name":"tsc","unit":"ticks","overhead":50.0,"per_ns":2.0,"passed_over":{}},\n"origin": "SUPERCOP 20260330",\n"statistic": "median",\n"revision": null,\n"settings": null,\n"quiet_share": null,\n"schemes": [\n{"id":"a","family":"family","kind":null,"parameters":{},"sizes":{"pk_bytes":1460,"sk_bytes":10,"ct_bytes":1461,"ss_bytes":32},"notion":"unknown","claims":{"source":null,"classical_bits":null,"quantum_bits":null,"log2_failure":null},"standing":{"status":"unknown","nist_category":null,"source":null},"custom":false}\n],\n"estimates": {\n\n},\n"entries": [\n{"scheme":"a","backend":"supercop-ref","status":"ok","reason":null,"compiler":"gcc 12.2.0","cflags":"-O3","sk_bytes":null,"constant_time":null,"libraries":{},"checks":[],"binary_sha256":null,"layout":null,"code_bytes":null,"resident_bytes":null,"trials":null,"failed_exchanges":null,"failure_upper_bound":null,"quiet_share":null,"key_reuse":null,"constant_time_checks":[]}\n],\n"series": [\n{"entry":0,"operation":"keypair","median":70.0,"ci_low":null,"ci_high":null,"processes":[],"samples":90,"median_ns":35.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"encaps","median":70.0,"ci_low":null,"ci_high":null,"processes":[],"samples":90,"median_ns":35.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}},\n{"entry":0,"operation":"decaps","median":70.0,"ci_low":null,"ci_high":null,"processes":[],"samples":90,"median_ns":35.0,"estimated_cycles":null,"footprint":{"stack_bytes":null,"heap_bytes":null,"random_bytes":null,"random_calls":null}}\n],\n"crc32": "68aa7b39"\n}\n
13	tls	lab	20260101T000000Z-abcdef	2026-12-25 18:50:21.958915+00	{"format":1,"id":"20260101T000000Z-abcdef","machine":"lab","started":"2026-01-01T00:00:00.000+00:00","command":["harness","tls"],"partial":false,"environment":{"cpu":"Made-up CPU","architecture":null,"cores":null,"microcode":null,"kernel":null,"governor":null,"turbo":null,"smt":null,"hypervisor":null,"load":null,"libraries":{}},"revision":{"version":"0","commit":null,"dirty":null},"effort":"default","seed":1,"core":1,"openssl":"3.0.0","cipher_suite":"TLS_AES_256_GCM_SHA384","server":{"nginx":"1.22.1","openssl":"3.0.0","clients":8,"client_cores":[0],"window_ns":100000000},"quiet_share":1.0,"schemes":[\n{"id":"x25519","family":"classical","kind":null,"parameters":{},"sizes":{"pk_bytes":32,"sk_bytes":32,"ct_bytes":32,"ss_bytes":32},"notion":"unknown","claims":{"source":null,"classical_bits":null,"quantum_bits":null,"log2_failure":null},"standing":{"status":"unknown","nist_category":null,"source":null},"custom":false},\n{"id":"ecdh-p256","family":"classical","kind":null,"parameters":{},"sizes":{"pk_bytes":65,"sk_bytes":32,"ct_bytes":65,"ss_bytes":32},"notion":"unknown","claims":{"source":null,"classical_bits":null,"quantum_bits":null,"log2_failure":null},"standing":{"status":"unknown","nist_category":null,"source":null},"custom":false},\n{"id":"a","family":"family","kind":null,"parameters":{},"sizes":{"pk_bytes":1460,"sk_bytes":10,"ct_bytes":1461,"ss_bytes":32},"notion":"unknown","claims":{"source":null,"classical_bits":null,"quantum_bits":null,"log2_failure":null},"standing":{"status":"unknown","nist_category":null,"source":null},"custom":false}],"cases":[\n{"group":"x25519","scheme":"x25519","backend":"libssl","hybrid":"none","certificate":"ecdsa-p256","compiler":"gcc 12.2.0","cflags":"-O3","constant_time":null,"problem":null,"handshake":{"negotiated_group":"x25519","flights":{"hello_bytes":203,"reply_bytes":709,"finished_bytes":80},"client_ns":{"median":300000.0,"ci_low":291000.0,"ci_high":309000.0,"processes":[288000.0,291000.0,294000.0,297000.0,300000.0,303000.0,306000.0,309000.0,312000.0]},"server_ns":{"median":200000.0,"ci_low":194000.0,"ci_high":206000.0,"processes":[192000.0,194000.0,196000.0,198000.0,200000.0,202000.0,204000.0,206000.0,208000.0]},"total_ns":{"median":500000.0,"ci_low":485000.0,"ci_high":515000.0,"processes":[480000.0,485000.0,490000.0,495000.0,500000.0,505000.0,510000.0,515000.0,520000.0]},"samples":90},"loads":[{"page_bytes":1,"mode":"loaded","negotiated_group":"x25519","connections":1800,"per_second":{"median":3333.32,"ci_low":3333.32,"ci_high":3333.32,"processes":[3333.32,3333.32,3333.32,3333.32,3333.32,3333.32,3333.32,3333.32,3333.32]},"latency_ns":{"median":309951.0,"ci_low":309951.0,"ci_high":309951.0,"processes":[309951.0,309951.0,309951.0,309951.0,309951.0,309951.0,309951.0,309951.0,309951.0]},"p75_ns":314901.0,"p90_ns":317901.0,"p99_ns":319701.0,"server_cpu_ns":{"median":200001.0,"ci_low":200001.0,"ci_high":200001.0,"processes":[200001.0,200001.0,200001.0,200001.0,200001.0,200001.0,200001.0,200001.0,200001.0]},"server_busy":0.667,"client_busy":1.0,"bottleneck":"client"}],"server_problem":null},\n{"group":"secp256r1","scheme":"ecdh-p256","backend":"libssl","hybrid":"none","certificate":"ecdsa-p256","compiler":"gcc 12.2.0","cflags":"-O3","constant_time":null,"problem":null,"handshake":{"negotiated_group":"secp256r1","flights":{"hello_bytes":236,"reply_bytes":742,"finished_bytes":80},"client_ns":{"median":300000.0,"ci_low":291000.0,"ci_high":309000.0,"processes":[288000.0,291000.0,294000.0,297000.0,300000.0,303000.0,306000.0,309000.0,312000.0]},"server_ns":{"median":400000.0,"ci_low":388000.0,"ci_high":412000.0,"processes":[384000.0,388000.0,392000.0,396000.0,400000.0,404000.0,408000.0,412000.0,416000.0]},"total_ns":{"median":700000.0,"ci_low":679000.0,"ci_high":721000.0,"processes":[672000.0,679000.0,686000.0,693000.0,700000.0,707000.0,714000.0,721000.0,728000.0]},"samples":90},"loads":[{"page_bytes":1,"mode":"loaded","negotiated_group":"secp256r1","connections":1800,"per_second":{"median":2499.99,"ci_low":2499.99,"ci_high":2499.99,"processes":[2499.99,2499.99,2499.99,2499.99,2499.99,2499.99,2499.99,2499.99,2499.99]},"latency_ns":{"median":409951.0,"ci_low":409951.0,"ci_high":409951.0,"processes":[409951.0,409951.0,409951.0,409951.0,409951.0,409951.0,409951.0,409951.0,409951.0]},"p75_ns":414901.0,"p90_ns":417901.0,"p99_ns":419701.0,"server_cpu_ns":{"median":400001.0,"ci_low":400001.0,"ci_high":400001.0,"processes":[400001.0,400001.0,400001.0,400001.0,400001.0,400001.0,400001.0,400001.0,400001.0]},"server_busy":1.0,"client_busy":0.75,"bottleneck":"server"}],"server_problem":null},\n{"group":"a_ref","scheme":"a","backend":"ref","hybrid":"none","certificate":"ecdsa-p256","compiler":"gcc 12.2.0","cflags":"-O3","constant_time":null,"problem":null,"handshake":{"negotiated_group":"a_ref","flights":{"hello_bytes":1631,"reply_bytes":2138,"finished_bytes":80},"client_ns":{"median":400000.0,"ci_low":388000.0,"ci_high":412000.0,"processes":[384000.0,388000.0,392000.0,396000.0,400000.0,404000.0,408000.0,412000.0,416000.0]},"server_ns":{"median":600000.0,"ci_low":582000.0,"ci_high":618000.0,"processes":[576000.0,582000.0,588000.0,594000.0,600000.0,606000.0,612000.0,618000.0,624000.0]},"total_ns":{"median":1000000.0,"ci_low":970000.0,"ci_high":1030000.0,"processes":[960000.0,970000.0,980000.0,990000.0,1000000.0,1010000.0,1020000.0,1030000.0,1040000.0]},"samples":90},"loads":[{"page_bytes":1,"mode":"loaded","negotiated_group":"a_ref","connections":1800,"per_second":{"median":1666.66,"ci_low":1666.66,"ci_high":1666.66,"processes":[1666.66,1666.66,1666.66,1666.66,1666.66,1666.66,1666.66,1666.66,1666.66]},"latency_ns":{"median":609951.0,"ci_low":609951.0,"ci_high":609951.0,"processes":[609951.0,609951.0,609951.0,609951.0,609951.0,609951.0,609951.0,609951.0,609951.0]},"p75_ns":614901.0,"p90_ns":617901.0,"p99_ns":619701.0,"server_cpu_ns":{"median":600001.0,"ci_low":600001.0,"ci_high":600001.0,"processes":[600001.0,600001.0,600001.0,600001.0,600001.0,600001.0,600001.0,600001.0,600001.0]},"server_busy":1.0,"client_busy":0.667,"bottleneck":"server"}],"server_problem":null}]}\n
\.
COPY harness.entries (document, entry, scheme, backend, status, reason, compiler, cflags, layout, claims_constant_time, sk_bytes, code_bytes, resident_bytes, trials, failed_exchanges, failure_upper_bound) FROM stdin;
2	0	edited	ref	ok	\N	gcc 12.2.0	-O3	\N	\N	10	\N	\N	\N	\N	\N
3	0	newhope-usenix	avx2	ok	\N	gcc 12.2.0	-O3	fixed	t	2048	38976	0	2578	0	0.0011613624403318177
3	1	x25519	openssl-3.0.22	ok	\N	\N	\N	fixed	\N	32	\N	224703	425	0	0.0070239974250077865
3	2	my-ring	ref	ok	\N	gcc 12.2.0	-O3	fixed	t	588	56798	0	814	6	0.014496227365454126
4	0	a	ref	ok	\N	gcc 12.2.0	-O3	\N	t	10	\N	\N	\N	\N	\N
5	0	a	ref	ok	\N	gcc 12.2.0	-O3	\N	t	10	\N	\N	\N	\N	\N
6	0	a	ref	ok	\N	gcc 12.2.0	-O3	\N	t	10	\N	\N	\N	\N	\N
7	0	a	ref	ok	\N	gcc 12.2.0	-O3	\N	t	10	\N	\N	\N	\N	\N
8	0	a	ref	ok	\N	gcc 12.2.0	-O3	\N	t	10	\N	\N	\N	\N	\N
9	0	a	ref	ok	\N	gcc 12.2.0	-O3	\N	t	10	\N	\N	\N	\N	\N
10	0	a	ref	ok	\N	gcc 12.2.0	-O3	\N	t	10	\N	\N	\N	\N	\N
11	0	a	ref	ok	\N	gcc 12.2.0	-O3	\N	t	10	\N	\N	\N	\N	\N
12	0	a	supercop-ref	ok	\N	gcc 12.2.0	-O3	\N	\N	10	\N	\N	\N	\N	\N
\.
COPY harness.histories (source, runs, last_document, release) FROM stdin;
beb1a0a140ac06c4	1	12	0.1.0
53654eca4dd9aa02	1	3	0.1.0
ffdb3492cb6560fe	1	2	0.1.0
fd36498f889ead33	8	11	0.1.0
\.
COPY harness.migrations (topic, version, release, applied) FROM stdin;
core	1	0.1.0	2026-12-25 18:50:21.799674+00
campaigns	1	0.1.0	2026-12-25 18:50:21.799674+00
runs	1	0.1.0	2026-12-25 18:50:21.799674+00
runs	2	0.1.0	2026-12-25 18:50:21.799674+00
steps	1	0.1.0	2026-12-25 18:50:21.799674+00
tls	1	0.1.0	2026-12-25 18:50:21.799674+00
\.
COPY harness.runs (document, machine, run, started, source, origin, unit, statistic, clock, partial, quiet_share, effort, commit, dirty, cpu, architecture, cores, microcode, kernel, governor, turbo, smt, hypervisor) FROM stdin;
2	edited	20260109T000000Z-abcdef	2026-01-09 00:00:00+00	ffdb3492cb6560fe	harness	ticks	median	tsc	f	\N	\N	\N	\N	Made-up CPU	\N	\N	\N	\N	\N	\N	\N	\N
3	fixture	20261225T051558Z-19ca5a	2026-12-25 05:15:58.038+00	53654eca4dd9aa02	harness	ticks	median	tsc	f	0.944	quick	537cd66da06139222008df94bef532cc6956360a	t	AMD EPYC (family 25, model 1)	x86_64	2	0x1000065	7.3.0-fc-v793	\N	\N	f	kvm
4	lab	20260101T000000Z-abcdef	2026-01-01 00:00:00+00	fd36498f889ead33	harness	ticks	median	tsc	f	\N	\N	\N	\N	Made-up CPU	\N	\N	\N	\N	\N	\N	\N	\N
5	lab	20260102T000000Z-abcdef	2026-01-02 00:00:00+00	fd36498f889ead33	harness	ticks	median	tsc	f	\N	\N	\N	\N	Made-up CPU	\N	\N	\N	\N	\N	\N	\N	\N
6	lab	20260103T000000Z-abcdef	2026-01-03 00:00:00+00	fd36498f889ead33	harness	ticks	median	tsc	f	\N	\N	\N	\N	Made-up CPU	\N	\N	\N	\N	\N	\N	\N	\N
7	lab	20260104T000000Z-abcdef	2026-01-04 00:00:00+00	fd36498f889ead33	harness	ticks	median	tsc	f	\N	\N	\N	\N	Made-up CPU	\N	\N	\N	\N	\N	\N	\N	\N
8	lab	20260105T000000Z-abcdef	2026-01-05 00:00:00+00	fd36498f889ead33	harness	ticks	median	tsc	f	\N	\N	\N	\N	Made-up CPU	\N	\N	\N	\N	\N	\N	\N	\N
9	lab	20260106T000000Z-abcdef	2026-01-06 00:00:00+00	fd36498f889ead33	harness	ticks	median	tsc	f	\N	\N	\N	\N	Made-up CPU	\N	\N	\N	\N	\N	\N	\N	\N
10	lab	20260107T000000Z-abcdef	2026-01-07 00:00:00+00	fd36498f889ead33	harness	ticks	median	tsc	f	\N	\N	\N	\N	Made-up CPU	\N	\N	\N	\N	\N	\N	\N	\N
11	lab	20260108T000000Z-abcdef	2026-01-08 00:00:00+00	fd36498f889ead33	harness	ticks	median	tsc	f	\N	\N	\N	\N	Made-up CPU	\N	\N	\N	\N	\N	\N	\N	\N
12	lab	20260109T000000Z-abcdef	2026-01-09 00:00:00+00	beb1a0a140ac06c4	SUPERCOP 20260330	ticks	median	tsc	f	\N	\N	\N	\N	Made-up CPU	\N	\N	\N	\N	\N	\N	\N	\N
\.
COPY harness.schemes (document, scheme, family, kind, parameters, custom, notion, standing, nist_category, pk_bytes, ct_bytes, ss_bytes, claims_source, claimed_log2_failure, claimed_classical_bits, claimed_quantum_bits, computed_failure_kind, computed_log2_failure, computed_security_kind, computed_classical_bits, computed_quantum_bits, computed_dual_classical_bits, computed_dual_quantum_bits, leaves_out) FROM stdin;
2	edited	family	\N	{}	f	unknown	unknown	\N	1460	1461	32	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
3	newhope-usenix	newhope	newhope	{"n": 1024, "q": 12289, "noise": "cbd:16", "layout": "usenix"}	f	cpa	unknown	\N	1824	2048	32	Alkim, Ducas, Pöppelmann and Schwabe, USENIX Security 2016: the cheapest attack by their method, rounded down, and the failure bound of the main text	-60	281	255	estimate	-112.23537888141917	estimate	282.829369098679	256.50386552386004	281.3669628468761	255.1775787321131	Core-SVP prices one sieve and nothing else: no memory, repetitions or key search. Attacks that use the ring's structure are left out.
3	x25519	classical	\N	{}	f	cpa	standardised	\N	32	32	32	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
3	my-ring	ringprime	ringprime	{"m": 337, "q": 10111, "noise": "uniform:5"}	t	cpa	experimental	\N	588	630	42	\N	\N	\N	\N	estimate	-7.151747972797384	estimate	77.80001259591377	70.55845732093772	77.80001259591377	70.55845732093772	Core-SVP prices one sieve and nothing else: no memory, repetitions or key search. Attacks that use the ring's structure are left out. Errors cluster in a prime ring, so at high rates fewer exchanges fail.
4	a	family	\N	{}	f	unknown	unknown	\N	1460	1461	32	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
5	a	family	\N	{}	f	unknown	unknown	\N	1460	1461	32	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
6	a	family	\N	{}	f	unknown	unknown	\N	1460	1461	32	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
7	a	family	\N	{}	f	unknown	unknown	\N	1460	1461	32	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
8	a	family	\N	{}	f	unknown	unknown	\N	1460	1461	32	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
9	a	family	\N	{}	f	unknown	unknown	\N	1460	1461	32	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
10	a	family	\N	{}	f	unknown	unknown	\N	1460	1461	32	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
11	a	family	\N	{}	f	unknown	unknown	\N	1460	1461	32	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
12	a	family	\N	{}	f	unknown	unknown	\N	1460	1461	32	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
\.
COPY harness.series (document, entry, operation, median, ci_low, ci_high, median_ns, estimated_cycles, processes, stack_bytes, heap_bytes, random_bytes) FROM stdin;
2	0	keypair	1e+300	67.89999999999999	72.10000000000001	35	\N	9	\N	\N	\N
2	0	encaps	1e+300	67.89999999999999	72.10000000000001	35	\N	9	\N	\N	\N
2	0	decaps	1e+300	67.89999999999999	72.10000000000001	35	\N	9	\N	\N	\N
2	0	exchange	1e+300	203.7	216.3	105	\N	9	\N	\N	\N
3	0	keypair	19766.4	19403.8	29952.8	8083	26221.5	6	17824	0	64
3	0	encaps	26095.75	25704.1	37493.8	10671.24	34617.8	6	20000	0	32
3	0	decaps	3432.15	3308	4799.9	1403.5	4551.6	6	9024	0	0
3	0	exchange	49330.25	48430.5	72629.2	20172.43	65440	6	20000	0	96
3	0	gen_a	10461.2	10119.4	15826.2	4277.85	13879.3	6	\N	\N	\N
3	0	ntt	893.95	888.2	992.6	365.56	1185.6	6	\N	\N	\N
3	0	invntt	998.85	996.2	1182.2	408.46	1325.2	6	\N	\N	\N
3	0	noise	3610.3	3608.1	3943.3	1476.35	4789.3	6	\N	\N	\N
3	0	helprec	803.15	800.5	962.1	328.43	1065.1	6	\N	\N	\N
3	0	rec	341	340.8	394.7	139.44	452.2	6	\N	\N	\N
3	1	keypair	115983.75	111677.5	141501	47427.98	153870.3	6	2120	6940	\N
3	1	encaps	214379.3	209569.3	244587.7	87663.8	284407.2	6	2104	7124	\N
3	1	decaps	99740.25	99490.9	105372.6	40787.65	132317.8	6	1040	4220	\N
3	1	exchange	431086.6	423104.3	528898.5	176287.99	571889.6	6	2120	7124	\N
3	1	setup	4842918.5	4453541.7	6076028.4	1980454.99	6421461.5	6	\N	\N	\N
3	2	keypair	53190.95	52796.9	55963.1	21751.2	70428.7	6	8160	0	32
3	2	encaps	93993.25	93005.1	101081.8	38436.33	124453.1	6	9376	0	32
3	2	decaps	36889.9	36550.8	40872.2	15085.26	48844.7	6	7552	0	0
3	2	exchange	184825.8	182350	201233.5	75580.16	244720.4	6	9376	0	64
3	2	noise	2569.25	2566.1	2580.8	1050.67	3404.1	6	\N	\N	\N
3	2	ntt	23264.2	23219.5	24496.9	9513.66	30853.5	6	\N	\N	\N
3	2	invntt	34740.35	34677.5	37049.2	14207.16	46061	6	\N	\N	\N
3	2	poly_mul	58571.75	58209	63007.1	23951.55	77553.1	6	\N	\N	\N
3	2	helprec	979.75	976.3	1009.1	400.66	1297.7	6	\N	\N	\N
3	2	rec	697.15	696.9	725.4	285.1	924.7	6	\N	\N	\N
4	0	keypair	100	97	103	50	\N	9	\N	\N	\N
4	0	encaps	100	97	103	50	\N	9	\N	\N	\N
4	0	decaps	100	97	103	50	\N	9	\N	\N	\N
4	0	exchange	300	291	309	150	\N	9	\N	\N	\N
5	0	keypair	100	97	103	50	\N	9	\N	\N	\N
5	0	encaps	100	97	103	50	\N	9	\N	\N	\N
5	0	decaps	100	97	103	50	\N	9	\N	\N	\N
5	0	exchange	300	291	309	150	\N	9	\N	\N	\N
6	0	keypair	100	97	103	50	\N	9	\N	\N	\N
6	0	encaps	100	97	103	50	\N	9	\N	\N	\N
6	0	decaps	100	97	103	50	\N	9	\N	\N	\N
6	0	exchange	300	291	309	150	\N	9	\N	\N	\N
7	0	keypair	100	97	103	50	\N	9	\N	\N	\N
7	0	encaps	100	97	103	50	\N	9	\N	\N	\N
7	0	decaps	100	97	103	50	\N	9	\N	\N	\N
7	0	exchange	300	291	309	150	\N	9	\N	\N	\N
8	0	keypair	150	145.5	154.5	75	\N	9	\N	\N	\N
8	0	encaps	150	145.5	154.5	75	\N	9	\N	\N	\N
8	0	decaps	150	145.5	154.5	75	\N	9	\N	\N	\N
8	0	exchange	450	436.5	463.5	225	\N	9	\N	\N	\N
9	0	keypair	150	145.5	154.5	75	\N	9	\N	\N	\N
9	0	encaps	150	145.5	154.5	75	\N	9	\N	\N	\N
9	0	decaps	150	145.5	154.5	75	\N	9	\N	\N	\N
9	0	exchange	450	436.5	463.5	225	\N	9	\N	\N	\N
10	0	keypair	150	145.5	154.5	75	\N	9	\N	\N	\N
10	0	encaps	150	145.5	154.5	75	\N	9	\N	\N	\N
10	0	decaps	150	145.5	154.5	75	\N	9	\N	\N	\N
10	0	exchange	450	436.5	463.5	225	\N	9	\N	\N	\N
11	0	keypair	150	145.5	154.5	75	\N	9	\N	\N	\N
11	0	encaps	150	145.5	154.5	75	\N	9	\N	\N	\N
11	0	decaps	150	145.5	154.5	75	\N	9	\N	\N	\N
11	0	exchange	450	436.5	463.5	225	\N	9	\N	\N	\N
12	0	keypair	70	\N	\N	35	\N	\N	\N	\N	\N
12	0	encaps	70	\N	\N	35	\N	\N	\N	\N	\N
12	0	decaps	70	\N	\N	35	\N	\N	\N	\N	\N
\.
COPY harness.steps (source, scheme, backend, operation, ratio, median_before, median_after, run_before, run_after, started_after, commits, dirty, environment_changes) FROM stdin;
fd36498f889ead33	a	ref	decaps	1.4999999999999991	100	150	20260104T000000Z-abcdef	20260105T000000Z-abcdef	2026-01-05 00:00:00+00	\N	f	\N
fd36498f889ead33	a	ref	encaps	1.4999999999999991	100	150	20260104T000000Z-abcdef	20260105T000000Z-abcdef	2026-01-05 00:00:00+00	\N	f	\N
fd36498f889ead33	a	ref	exchange	1.5000000000000004	300	450	20260104T000000Z-abcdef	20260105T000000Z-abcdef	2026-01-05 00:00:00+00	\N	f	\N
fd36498f889ead33	a	ref	keypair	1.4999999999999991	100	150	20260104T000000Z-abcdef	20260105T000000Z-abcdef	2026-01-05 00:00:00+00	\N	f	\N
\.
COPY harness.tls_cases (document, "group", certificate, name, scheme, backend, hybrid, baseline, family, standing, custom, claims_constant_time, compiler, cflags, status, reason, server_reason, negotiated_group, hello_bytes, server_bytes, finished_bytes, client_us, client_us_low, client_us_high, server_us, server_us_low, server_us_high, total_us, total_us_low, total_us_high) FROM stdin;
13	x25519	ecdsa-p256	x25519	x25519	libssl	none	t	classical	unknown	f	\N	gcc 12.2.0	-O3	ok	\N	\N	x25519	203	709	80	300	291	309	200	194	206	500	485	515
13	secp256r1	ecdsa-p256	ecdh-p256	ecdh-p256	libssl	none	t	classical	unknown	f	\N	gcc 12.2.0	-O3	ok	\N	\N	secp256r1	236	742	80	300	291	309	400	388	412	700	679	721
13	a_ref	ecdsa-p256	a/ref	a	ref	none	f	family	unknown	f	\N	gcc 12.2.0	-O3	ok	\N	\N	a_ref	1631	2138	80	400	388	412	600	582	618	1000	970	1030
\.
COPY harness.tls_loads (document, "group", certificate, page_bytes, mode, samples, handshakes_per_second, handshakes_per_second_low, handshakes_per_second_high, latency_p50_us, latency_p50_us_low, latency_p50_us_high, latency_p75_us, latency_p90_us, latency_p99_us, server_cpu_us, server_cpu_us_low, server_cpu_us_high, server_busy, client_busy, bottleneck) FROM stdin;
13	x25519	ecdsa-p256	1	loaded	1800	3333.32	3333.32	3333.32	309.951	309.951	309.951	314.901	317.901	319.701	200.001	200.001	200.001	0.667	1	client
13	secp256r1	ecdsa-p256	1	loaded	1800	2499.99	2499.99	2499.99	409.951	409.951	409.951	414.901	417.901	419.701	400.001	400.001	400.001	1	0.75	server
13	a_ref	ecdsa-p256	1	loaded	1800	1666.66	1666.66	1666.66	609.951	609.951	609.951	614.901	617.901	619.701	600.001	600.001	600.001	1	0.667	server
\.
COPY harness.tls_runs (document, machine, run, started, partial, openssl, nginx, clients, client_cores, cpu, quiet_share) FROM stdin;
13	lab	20260101T000000Z-abcdef	2026-01-01 00:00:00+00	f	3.0.0	1.22.1	8	1	Made-up CPU	1
\.
SELECT pg_catalog.setval('harness.documents_document_seq', 13, true);
ALTER TABLE ONLY harness.campaigns
    ADD CONSTRAINT campaigns_pkey PRIMARY KEY (document);
ALTER TABLE ONLY harness.constant_time
    ADD CONSTRAINT constant_time_pkey PRIMARY KEY (document, entry);
ALTER TABLE ONLY harness.documents
    ADD CONSTRAINT documents_pkey PRIMARY KEY (document);
ALTER TABLE ONLY harness.documents
    ADD CONSTRAINT documents_topic_machine_id_key UNIQUE (topic, machine, id);
ALTER TABLE ONLY harness.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (document, entry);
ALTER TABLE ONLY harness.histories
    ADD CONSTRAINT histories_pkey PRIMARY KEY (source);
ALTER TABLE ONLY harness.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (topic, version);
ALTER TABLE ONLY harness.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (document);
ALTER TABLE ONLY harness.schemes
    ADD CONSTRAINT schemes_pkey PRIMARY KEY (document, scheme);
ALTER TABLE ONLY harness.series
    ADD CONSTRAINT series_pkey PRIMARY KEY (document, entry, operation);
ALTER TABLE ONLY harness.tls_cases
    ADD CONSTRAINT tls_cases_pkey PRIMARY KEY (document, "group", certificate);
ALTER TABLE ONLY harness.tls_loads
    ADD CONSTRAINT tls_loads_pkey PRIMARY KEY (document, "group", certificate, page_bytes, mode);
ALTER TABLE ONLY harness.tls_runs
    ADD CONSTRAINT tls_runs_pkey PRIMARY KEY (document);
CREATE INDEX entries_scheme_backend_idx ON harness.entries USING btree (scheme, backend);
ALTER TABLE ONLY harness.campaigns
    ADD CONSTRAINT campaigns_document_fkey FOREIGN KEY (document) REFERENCES harness.documents(document) ON DELETE CASCADE;
ALTER TABLE ONLY harness.constant_time
    ADD CONSTRAINT constant_time_document_fkey FOREIGN KEY (document) REFERENCES harness.documents(document) ON DELETE CASCADE;
ALTER TABLE ONLY harness.entries
    ADD CONSTRAINT entries_document_fkey FOREIGN KEY (document) REFERENCES harness.documents(document) ON DELETE CASCADE;
ALTER TABLE ONLY harness.runs
    ADD CONSTRAINT runs_document_fkey FOREIGN KEY (document) REFERENCES harness.documents(document) ON DELETE CASCADE;
ALTER TABLE ONLY harness.schemes
    ADD CONSTRAINT schemes_document_fkey FOREIGN KEY (document) REFERENCES harness.documents(document) ON DELETE CASCADE;
ALTER TABLE ONLY harness.series
    ADD CONSTRAINT series_document_fkey FOREIGN KEY (document) REFERENCES harness.documents(document) ON DELETE CASCADE;
ALTER TABLE ONLY harness.steps
    ADD CONSTRAINT steps_source_fkey FOREIGN KEY (source) REFERENCES harness.histories(source) ON DELETE CASCADE;
ALTER TABLE ONLY harness.tls_cases
    ADD CONSTRAINT tls_cases_document_fkey FOREIGN KEY (document) REFERENCES harness.tls_runs(document) ON DELETE CASCADE;
ALTER TABLE ONLY harness.tls_loads
    ADD CONSTRAINT tls_loads_document_group_certificate_fkey FOREIGN KEY (document, "group", certificate) REFERENCES harness.tls_cases(document, "group", certificate) ON DELETE CASCADE;
ALTER TABLE ONLY harness.tls_runs
    ADD CONSTRAINT tls_runs_document_fkey FOREIGN KEY (document) REFERENCES harness.documents(document) ON DELETE CASCADE;
