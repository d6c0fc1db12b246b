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

CREATE SCHEMA wellkept_specimen;


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE wellkept_specimen.audiences (
    tenant text NOT NULL COLLATE pg_catalog."C",
    audience text NOT NULL COLLATE pg_catalog."C",
    epoch text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    tokens bigint NOT NULL,
    short_tenant text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(tenant) <= 120) THEN tenant
    ELSE encode(sha512(decode(replace(tenant, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED NOT NULL COLLATE pg_catalog."C",
    short_audience text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(audience) <= 120) THEN audience
    ELSE encode(sha512(decode(replace(audience, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY wellkept_specimen.audiences ALTER COLUMN tenant SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.audiences ALTER COLUMN audience SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.audiences ALTER COLUMN epoch SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.audiences ALTER COLUMN short_tenant SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.audiences ALTER COLUMN short_audience SET STATISTICS 0;


CREATE TABLE wellkept_specimen.entries (
    tenant text NOT NULL COLLATE pg_catalog."C",
    audience text NOT NULL COLLATE pg_catalog."C",
    serial bigint NOT NULL,
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    parent text COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    valid_from bigint NOT NULL,
    valid_to bigint,
    expires_at bigint,
    importance double precision NOT NULL,
    terms bytea NOT NULL,
    traits bytea NOT NULL,
    vectors bytea,
    short_tenant text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(tenant) <= 120) THEN tenant
    ELSE encode(sha512(decode(replace(tenant, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED NOT NULL COLLATE pg_catalog."C",
    short_audience text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(audience) <= 120) THEN audience
    ELSE encode(sha512(decode(replace(audience, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY wellkept_specimen.entries ALTER COLUMN tenant SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.entries ALTER COLUMN audience SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.entries ALTER COLUMN id SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.entries ALTER COLUMN kind SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.entries ALTER COLUMN parent SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.entries ALTER COLUMN terms SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.entries ALTER COLUMN traits SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.entries ALTER COLUMN vectors SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.entries ALTER COLUMN short_tenant SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.entries ALTER COLUMN short_audience SET STATISTICS 0;


CREATE TABLE wellkept_specimen.jobs (
    tenant text NOT NULL COLLATE pg_catalog."C",
    audience text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    payload text NOT NULL COLLATE pg_catalog."C",
    run_at double precision NOT NULL,
    token text COLLATE pg_catalog."C",
    error text COLLATE pg_catalog."C",
    attempts integer DEFAULT 0 NOT NULL,
    again integer DEFAULT 0 NOT NULL,
    failed integer DEFAULT 0 NOT NULL,
    short_tenant text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(tenant) <= 120) THEN tenant
    ELSE encode(sha512(decode(replace(tenant, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED NOT NULL COLLATE pg_catalog."C",
    short_audience text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(audience) <= 120) THEN audience
    ELSE encode(sha512(decode(replace(audience, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED NOT NULL COLLATE pg_catalog."C",
    short_key text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(key) <= 120) THEN key
    ELSE encode(sha512(decode(replace(key, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY wellkept_specimen.jobs ALTER COLUMN tenant SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.jobs ALTER COLUMN audience SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.jobs ALTER COLUMN kind SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.jobs ALTER COLUMN key SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.jobs ALTER COLUMN id SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.jobs ALTER COLUMN payload SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.jobs ALTER COLUMN token SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.jobs ALTER COLUMN error SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.jobs ALTER COLUMN short_tenant SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.jobs ALTER COLUMN short_audience SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.jobs ALTER COLUMN short_key SET STATISTICS 0;


CREATE TABLE wellkept_specimen.labels (
    tenant text NOT NULL COLLATE pg_catalog."C",
    audience text NOT NULL COLLATE pg_catalog."C",
    label bytea NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    short_tenant text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(tenant) <= 120) THEN tenant
    ELSE encode(sha512(decode(replace(tenant, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED NOT NULL COLLATE pg_catalog."C",
    short_audience text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(audience) <= 120) THEN audience
    ELSE encode(sha512(decode(replace(audience, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY wellkept_specimen.labels ALTER COLUMN tenant SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.labels ALTER COLUMN audience SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.labels ALTER COLUMN label SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.labels ALTER COLUMN id SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.labels ALTER COLUMN short_tenant SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.labels ALTER COLUMN short_audience SET STATISTICS 0;


CREATE TABLE wellkept_specimen.made_by_wellkept (
);


CREATE TABLE wellkept_specimen.meta (
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY wellkept_specimen.meta ALTER COLUMN name SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.meta ALTER COLUMN value SET STATISTICS 0;


CREATE TABLE wellkept_specimen.migrations (
    name text NOT NULL,
    version integer NOT NULL
);


CREATE TABLE wellkept_specimen.mirrors (
    tenant text NOT NULL COLLATE pg_catalog."C",
    audience text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    epoch text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    dimensions integer NOT NULL,
    records bigint NOT NULL,
    messages bigint NOT NULL,
    length bigint NOT NULL,
    short_tenant text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(tenant) <= 120) THEN tenant
    ELSE encode(sha512(decode(replace(tenant, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED NOT NULL COLLATE pg_catalog."C",
    short_audience text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(audience) <= 120) THEN audience
    ELSE encode(sha512(decode(replace(audience, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY wellkept_specimen.mirrors ALTER COLUMN tenant SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.mirrors ALTER COLUMN audience SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.mirrors ALTER COLUMN name SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.mirrors ALTER COLUMN epoch SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.mirrors ALTER COLUMN short_tenant SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.mirrors ALTER COLUMN short_audience SET STATISTICS 0;


CREATE TABLE wellkept_specimen.records (
    tenant text NOT NULL COLLATE pg_catalog."C",
    audience text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    serial bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    author_tenant text COLLATE pg_catalog."C",
    author text COLLATE pg_catalog."C",
    key text COLLATE pg_catalog."C",
    parent text COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    importance double precision NOT NULL,
    valid_from bigint NOT NULL,
    valid_to bigint,
    recorded_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    expires_at bigint,
    searchable integer NOT NULL,
    labels text NOT NULL COLLATE pg_catalog."C",
    text text NOT NULL COLLATE pg_catalog."C",
    hidden_text text NOT NULL COLLATE pg_catalog."C",
    data text NOT NULL COLLATE pg_catalog."C",
    short_tenant text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(tenant) <= 120) THEN tenant
    ELSE encode(sha512(decode(replace(tenant, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED NOT NULL COLLATE pg_catalog."C",
    short_audience text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(audience) <= 120) THEN audience
    ELSE encode(sha512(decode(replace(audience, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED NOT NULL COLLATE pg_catalog."C",
    short_key text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(key) <= 120) THEN key
    ELSE encode(sha512(decode(replace(key, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED COLLATE pg_catalog."C",
    short_parent text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(parent) <= 120) THEN parent
    ELSE encode(sha512(decode(replace(parent, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED COLLATE pg_catalog."C"
);
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN tenant SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN audience SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN id SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN kind SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN author_tenant SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN author SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN key SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN parent SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN state SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN labels SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN text SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN hidden_text SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN data SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN short_tenant SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN short_audience SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN short_key SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.records ALTER COLUMN short_parent SET STATISTICS 0;


CREATE TABLE wellkept_specimen.removals (
    tenant text NOT NULL COLLATE pg_catalog."C",
    audience text NOT NULL COLLATE pg_catalog."C",
    serial bigint NOT NULL,
    seq bigint NOT NULL,
    short_tenant text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(tenant) <= 120) THEN tenant
    ELSE encode(sha512(decode(replace(tenant, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED NOT NULL COLLATE pg_catalog."C",
    short_audience text GENERATED ALWAYS AS (
CASE
    WHEN (octet_length(audience) <= 120) THEN audience
    ELSE encode(sha512(decode(replace(audience, chr(92), repeat(chr(92), 2)), 'escape'::text)), 'hex'::text)
END) STORED NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY wellkept_specimen.removals ALTER COLUMN tenant SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.removals ALTER COLUMN audience SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.removals ALTER COLUMN short_tenant SET STATISTICS 0;
ALTER TABLE ONLY wellkept_specimen.removals ALTER COLUMN short_audience SET STATISTICS 0;


INSERT INTO wellkept_specimen.audiences VALUES ('', 'global:', 'conhhdffkflb', 6, 30, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.audiences VALUES ('default', 'agent:helper', 'conhhdffkflb', 2, 0, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.audiences VALUES ('default', 'project:apollo', 'conhhdffkflb', 7, 19, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.audiences VALUES ('default', 'tenant:', 'conhhdffkflb', 4, 25, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.audiences VALUES ('default', 'tenant:keys', 'conhhdffkflb', 1, 0, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.audiences VALUES ('default', 'user:alice', 'conhhdffkflb', 89, 264, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.audiences VALUES ('default', 'user:bob', 'conhhdffkflb', 3, 3, DEFAULT, DEFAULT);


INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 2, 60, 'ufmexspfmnqi', 'message', 's1', 0, 1717243201000015, NULL, NULL, 0.5, '\x917e6bcc01f91a35a9019f08e0900169cc4091027a75eb3b01', '\xeec6d516050000000e0000000000000000001f0afa001f0afa416c', '\x14c08e3a00000000170000002c1047e7c83778d0d32769abf02e151317c2d2f315ae3c39de16db15011ab4793ff00efb13c95435b4cff410e43d0c3f20bef5ef28fbfee5e32a1806091c0e0c15adae082decf8f1d0f3d938fad4cfafddbcf159c703efeef81410f52126affdbe2521360b2f2306e0bad0f3fe3beddc212fbc0b00e3000c3109ae1ae82e000026ec265e0506b018c4c8e7f7f8c6ef242aca2624f5ecd1ddd81b1cdc152838d5133e0bf004ece6f20702d22a5c33ac1167cb0132fa1d541a4905ad382c34f0f033d2e5ecede2f1dd673bd42c170af100d1dfe60b1eff209bfff5b5d6f6d69b00d210dbf0ecf01d52d636d4c95f0cff327f28bb4bb606d9fe9d462b27f2f2f8b5dbe3fadc17be0b21b1a8f9e62317aa25b8181c13fe06020302021ae532e2046bc8dfe4ef25d5192aa602d53d18eb2215a02ed85a47fef63715f0096af2d9240022ac23d659e0d6f8fc7dff23e010f8e15028f2f4f55ad8c8eddaffdddcec290e2edf94f41215c1a8f4b0172837c04429fb41bf641ad100d5bbdf563e1c00a9d6', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 4, 61, 'nlsjykikskbt', 'message', 's1', 2, 1717243201000015, NULL, NULL, 0.5, '\xf89f44ab0127ae00f501b2d7868e01', '\xcf9dd27303000000090002000000000000001f0afa001f0afa', '\xdada8e3a0000000014000000b2e5f50fc2636005361befdd3b48ecf8e1ccbf8ae34d3dfd1a08102512c20b7e1ace01f109aafcf61599e40d0757d81d15d3bbe4f01e19c6f108d772da03de431f10ae1c14159fabfffeafe11df6bb2ef310e7571501fcdd10d0fd38eb3b57251feae2ff3627b1dccec5f3d33fbfd3f7f8e7bf06533ae2b2d4cde7e8efee1800fc3b11313adc1af3d8d859e7bcc70509afe0cbe3f82ee248da2920150405190ecbd3ae29cb350c40f4493127c905d8fb00d21f0af20f3ed41c51d5491cbcec09daf6bfcc362a1d381e1040b43f2255042d0511ffdca531df13ffd0e2fc00ba0008f8a84df0c820f2562c372c224fd9f55a25bb3ee4f700ab15430800f1222398ae81fbe63ff4c92a26f3ed0614dfdecec7257e250928e41adbf0d1b40a35d6c10f3edc2439bcf1c309f8d0ddf22308ebe51cb6092b126230051df809e75b1e00f29ad83439f00201235eec5f06fcfd5016f90ed01651ff15df1b45f30cb7f90b141abbeb000a011bb4b3e13dbdeb82f4f01405183b07fd30260efbd3380f2c11', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 5, 62, 'qrnmdguymqdn', 'message', 's1', 3, 1714537800000000, NULL, NULL, 0.5, '\xb2d7868e017bf7f2730169cc409101', '\x796c524f030000000800010000584d0000001f0afa001f0afa', '\x7406b13a0000000017000000f1023521fc0e74cdbd2f09bb070c070e3ac5bcecf8074810fe1ddcc9eaffee6200e407dd21d65d1ebddbe507c311fc281ed5d9f0e2eb16b4f4000aebe20afa2029c9972126fcd702e1cdf62536040007c9ceec6aece122f2040739e8fd1ed417dbe10845e61434e6ddb1d2143305ee020a41d1f4d3de1b022ef7e1fde1e0e700f00f0f271901c812dcf5f409d901f6fae6ff250dc8d1effe031924fd222b55ed1e0febd704c1f3000c4108290014d01e31fdec19062c30db30f9e20803edf3bc1d0adeef01e0f7f83917f219600b1f1b0e0b1df6fae0f7cf0e0cdee4f0d8e000ec47f00c32ec10f93847c3ff1d3409fa7feae81ec552f1caa847dc18fddaf2bccbe6efbdf1dfe74321d1def624dbcb150f2913140bfce0e51d0429e90f1b1e5ac02cd5be29e5f5fcf0f6f93219022f1ec546022448ea171aeb26e7113a213500ecf13d2465cff0fe104d1113dd0ffadf1c0bc9dbed41ee1c0fef411cdf130a2905f6a8ccf1070af1cfb9ff2318f2ef10db0f163e1be0e709effbff0420d3d2d7', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 7, 63, 'otxqoxurjoct', 'message', 's1', 4, 1717243201000018, NULL, NULL, 0.5, '\x27ae00f501b2d7868e0169cc4091017a75eb3b01', '\x869a40d9030000000c0000000000000000001f0afa001f0afa416c', '\x70c3c23a0000000017000000daf0210cbc3f7fcdf23034d5272b05300ac3c7e2f21343091513cafd06fbd95f05e613d818ca4e0be5c0e405f636fc420facdbe8f5180fb8fa20ff20051d1d3c15d0a8041b09b2efcf0bf5111df3d01ef9cadf4be6fa00eee1f4ffdc101f0ded00e71116090be8f9e5c7d20d36d6dff71d16b4fdfe16eaf30cfec4f609e8d300161738013205cf06e1e122eaf2e4ec25afc60dfef0f2ce27ee11330dff1e16dcd8fde5fffde1ddf60a231626fa0dc9f328e816131c294b063110b61418f7efe5f5edf7f912010de610effff13517290223fe0beaffc70dc20d07c5f30104c800df1ff712ffcd160c3223ee021125ed095512df46c61afdd0e92a181b0ff00291c9bb06c519d9f62302e4d6011802ce07dd3428201e12ebf9072206ec2d1ff92aed25de051eba13f4dc05f121ebec0bffe710ed442bfd0f31f2150f221d221f00f7c71cfb54f3f8e7063cf420f31f18e42bfafadafd35fc0ce50c2edfe3fe111a02ff9be0ecf1eefdebc50b21eef3e715e912232620e2e11210ff0cf642fd0cee', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 9, 64, 'ktjmfxmvcpvv', 'message', 's1', 6, 1717243201000018, NULL, NULL, 0.5, '\x27ae00f501917e6bcc01f91a35a9019f08e09001e9399cad01', '\x7f23d19a050000000e0082000000000000001f0afa001f0afa', '\xccdcbc3a0000000013000000372f13f0c72836f10ade33c40c3406ecf2c413fe06e3012b150c06553411f54b50e714290ecae217eefd1320142a1421e6ea0d0a1140da38f52ffb0af81be31237e7f1f9f2e910e1f9e9f012a9fae4d525cedfeafd1eedf5fdfa243e0c16fd0ee94e0f18391fe91f16e80301cdfbeec112e6fd1f440dd406fae9ab0ed03c010024f32c1713f4ff34f3dc40dd13c114130bd6f30727e7eaf3002106df0707cb0cd8eff7180014d10dd6ebffe4460615fd10ee060cd6e638183034ac433132031c0cd8f6ed1212ffd94e4107edcd07faebeae2e81825df6af4f206e9f50a1ca50001e7b8eea20ff3550d14ffdb58fef6fe3c0aca47f4d4ecf6ee113a09ef34ccbbd9b2d90018ce221ab2e6251df702d00abff23407dd24001eb31cf4bf0204d4d30ee3021c23e32212cb07d80204f01de6fd13e10e090af42204f82d3ab802fc0020c3e5e706d3fcf0124fff1aee05d2ff0222e5f3fa25e0f413fafefffef720e011ffd514ff21e7b1f181d42fefd3e503fcfce700201324eee6ef170aff3ec9f7', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 10, 65, 'kibvqjfwuore', 'message', 's1', 7, 1714537800000000, NULL, NULL, 0.5, '\xe9399cad01b2d7868e02', '\x8937d578030000000700810000584d0000001f0afa001f0afa', '\xd3e0c73a00000000120000001c05ef19f5f4470fd0f1e5d92100f71320bae10beafa1414061b3ff1170efa54eceed9e91fd208f220030bfb0f3d0d080d16d01edf1106dae607f837d1f6d91d2905b3162d1fdfefebd5bce1f90ee931defc0e43fe00201319051d4fce45f54d0af4db2ddb21f70802de0209411107cff90de4ec27e5db17f5f10cd7c5030f00f0ef1b192eee1f0a08faf80dd4d2dbd7ff0a2407f8ea020ad513070a1d04201ceebffcfde4f40c34c92f30fcc0ea090c1415ff22d93af0f7fd421009fedd01ccfce9d0e910d4f9f719e110025af60c2913170edafde7e4f4f4f9f60ed7e7d4000b00cd3eebe04836223a1f1e3047fa065940f5120e41eeeed43f0b040aee2deccce6fdf22dfc1c0d3de6f1021fbef2030a092404e60dffe5efeeffd1ee3c09e6d650f4fef30a12e300d4f4f01a0522f4e74702e032fc23f0fd1df2dbf20a0f00c1cf082904f1d0d60dfc43fbc011f6d20bf8dee3e30a0b174f032921dfe60b0ada29e1ccf740f3e7cc81071ada13c51305c93943f81ceb0cf411bdde10edddf8', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 12, 67, 'vozijkyoxeih', 'fact', NULL, 0, 1717243201000018, NULL, NULL, 0.5, '\xf9efbe7101e9399cad01107fbd4f010362aeb401', '\x2f323b51030000000b0080000000000000001f0afa001f0afa', '\xacc5d13a00000000130000002b25e831db144b18ebde07bb29e012022fb9061bd7ecfd11f607260531dcea4d47e617de32f71909f8e01d053827091803f9e511e5080704f2fc2c1a19edf1144600d3ff0ceb0dd4e0cfedf9f40ffb09dad50113daef19e6060e1127bef9f604dbfb124fdb31f823efed112e372013e9f00d0fd83dd4fe0c1818e1e18fff2200f904081f4cf5fc1f12170b0f010610dc2ceb06eb09e309eb220c020b16050508e9e9e6e7f508e2f3c71307f9ed2321f9090bf114b83f03f31524fd1e2f3ce0fbdf02e90920d212f42cf0f10bdc0fea2c260622d9ec0746dff4ebda2d0cfbed000d0cf114d3fd2fe9e32de6162e19140556f3ccffe33b01eed249fe03cbe6d5f0e800f902f909181221f9de370cd802dc30d823fcef12d8f9ebf8f7e6231717261924f5ed03e92725110ccb1340f405f5d514f1f712c31dd10114da0bdfe80900d8c0f1261ad9deadfe29f0e2b945ebe9f9e7e3e705fe190024d8ef1515fa09faf20d1df6fb22e6fac281e419dfe6bb21efff1d231f18f3ebe714df2200febfec', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('', 'global:', 1, 4, 'uxhbzhotzcyd', 'fact', 'trips', 0, 1714564800000000, NULL, NULL, 0.5, '\x917e6bcc03f91a35a9039f08e090033bf55676010362aeb401a947325b01', '\x6948f35d0a0000000f0000000000000000001f0afa001f0afa', '\xdebe9c3a000000001400000053fc41f4f42742ecd2ce17f6db4d18dbd7f6fcf4ebafd153e12e0d1e1246b53f0dfb033c00d4fd0c021b314f03ff18fcf718f6f44a0fd13ce11fff07cccce2e3f8f3de0d33cb1328ddddfffdcc02dc8d05cf1019f6e10ce20716294b31f0a727a27e122d1f55173103e2fadcd211f00438f7f522f10bf705e8def638bb3d5e00f5df055bebfda60f22d031f50aa9271a2ef30d2d4aae07cfd7edeeea3c08d31dfa1b04241b26fb24dde0c30a28f304041300be07ead51c143a1df2495947f7ef1e0fdbf0ea14fffe4a1205d493110af1b4cdf147200e4ce3ff0309e1fc14bf0004fcd5d1d81d0843ed1bd9e334031ff77fe3a8160eb7ce14e9123b14e12ff0f6efd1f133f2f23523beb82afcf824a454aa0f120e9e0bed2daff00bd202d4b30dcca703044510f22fd8fdefde2efd1ac3e32ff5fc0904d8f7eff32509b8e4d00021f410fc18ab0e2ef15e151a0016c714291adc06d3fbe31926fbe2ef3af21def2606150dfc24ed95d98bdf3538b41af20f1dbff81f3538e6becb3c14b1208ecf', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'tenant:', 1, 3, 'fwrjykpbtzte', 'fact', 'trips', 0, 1717243208000028, NULL, 1718020808000027, 0.5, '\xe9399cad017bf7f27301b5506020013bf55676010362aeb401a947325b01', '\xa8795c0b040000000b0080010000000000001f0afa001f0afa', '\x140d983a000000001e000000703ee25bd7dd1e0fd121178fb202b80f29b41543f4c3d528e5363cd602fd113a1a04290e49bc073c0a19f507170e2011f4593309ccc4d402e418ed32fdf2cafa0adbcefeff07f1cbfcdc031c2b2021e311c4bae015ec2bf133201f23efe8e83be845004823785affae1048061933ddda22b0faf8d7d6212926cc192aa3f31000fa19cd28f704c91800fc270be0fb32f122000bc0f4b125f23e11cbb04efcdb510cafd548f2eaf21db90821f8ddea200236e2b8bf9e0ae3f6fc1fffe817fbedf93219e42e2ed3eb0f50e6ec0039fff15ff1f10ae4402a54e7db26f60fc9b611002d270609112dd82b0a1fa5e654121ad763e0fe0c0a5cc2eec834bb03e4f80a10e3e6d24afd6fff5b33ddd51424d7c7ee42aa3ddf8125f606d9b31ac6d32cd7f7c317e703040e04fefb12dc14453572f8080319e04fe4e49dc13cf3db31f0f2001c02030f239bf020d13af7f0cb26d50df32ed5d1b31ac4e530071e3cf9fcf527f1de17c1e011d3c5f4d8da0908f8b0d4f5beee5712321bf5001fd928fabab3e0', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 16, 68, 'lprwiviyouud', 'fact', NULL, 0, 1717243208000029, 1717243208000031, NULL, 0.5, '\xe9399cad0269cc4091010362aeb401', '\x2954dadd030000000d0080000000000000001f0afa001f0afa', '\x5168ca3a000000001600000038300320d3ea72faec1239b8280dfd3e14d1d4160ff91a12e00ee4ed1500f47f30eb1eeb26e7160bf7d4eef7f53afc310ce2eb1de610f5def6fc03ecfb16030a05cbd3ec202115e7c306e41d19f92311d2abde13dd0ad626150bf6dded19ff09d9ecf042fe060809f3eb0f1b1d2c12d9272cdff300ecfd1f3a05ccf3ea06f5000fff1709170edd37f4daeb2113f0def725ea34f6eee0dc140d18f1d8fd0a0cea19ea271506e3eae4cd041cebf803e1061e0b1937e63733183310b008ef1204de19e9ef10f9ddddfa0c0cd2f650e6de2911f9f7c214e411c8f3ebe8fbd6f3cd00c927050be3da4c1ef026e50312021a1b571a0127da3bdef1ac3b07111be50db9e1e8fad8070521fe1df0dbf410daf80007e10ef2031e070006052ceb0d033c28cb12e505c8e82f27c6fbc32610f0241ddc22f3241f0e0419e8f0e2130de0fa00e1b32be25417d7c3e8322eebad1417d011edeee5d829e8eb25f11608defd021c0202c5cfff4102e8e8d1072afbe81400f1c60e58edecdcead613fb382edaebfe', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 18, 69, 'xempllpjkgnl', 'fact', NULL, 0, 1717243208000032, NULL, NULL, 0.5, '\x067e235e01828c9e9d01a497ef6501', '\x05c01e1a02000000030000000000000000001f0afa001f0afa', '\xd241a03a000000000b0000000d02dd21e9030d15feb5578dc4f5cbe3142b20bdf9e3ba06db3c220dd4b9e70a1f0cfbecdfe502fcf5c4ff0e20de22f51e1398dddc01b8252740f250080fe6f9f02c01ead2ef18ff31f10a26a03bf6110ee59be4f90f00ff06fac018e519f1f82122e83bec47e7eda810fb0a37e6b31ab5e3b907f8c41cfa31e8c4ebf0e520004314354502f7fa0aa1e72ebfdcb7485004feef0ada0cd8f9f12ecfca2a372024ff1df212e2cce4373df9e9f50baafcd017cfead7c676350dc563d1fb4611f14f07e80d3146e30af52b46bb02fb39df31ec1aede40b672bd29e0aa528f308dc001bb60de7cb080805e926cfc44eb9263048c7f31ee31dfe11f1df0621c1f50811f711c41f16f03b4fddf4fc0103e30bd634fd6cf698043cfac3040fd50243b41b2626e8f319dd2dfaea7fdd03ef4f0c1ef8f101e60dddeb0c1707f723ecc402004bf1f3531ab40d190df3eae91e2410f7fc70251cf8f603d00fd2fcf4e5e70a022cf5f81610eae3de35f1edf0f03207edfef9c432612c081e7c281c092420e01a', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 19, 70, 'nlntsiagnlyn', 'fact', NULL, 0, 1717243208000032, NULL, NULL, 0.5, '\xa817e3d6015318e37a018bdc696501a497ef6501', '\xfec686f603000000070000000000000000001f0afa001f0afa', '\xb15d933a00000000160000000412e91c0bde0903d6d4dfa6d64434ee01dbee9e0503e909bece361a220ed82ed236c7e707ee2cf55122da0d44381c1bf235170de2031e3cd235272c2b53b419610a084a1d97eddf03f3f4eed605e8eb05fc26fc2cdc0e3d1df01cf804f2ebf601110644e43eb7480af1dfe8f0279f1929ce0523d90c2724b306d9ecb91123001fc83bed04e6eedf26d5f7a6f3850c235c350c248ce2c6d30d0f14022b1a09ebc6322829cbe4d5e14f06bfc01134fee42c24812505e71e422fc1093820d0c49f05c9e60ff1f30e184758e650452ffa29eb20f7b2210f0ff624f9bded2b33bd0040e4c1fa0512fa48296906f34bed11284e1de430e3e9cfeaef14fc47b035c9c5e351b21d0511271aab3ad4fcd2571709ffa55c021ef41018fa0109e81ff107f8ceca4f2a27c81428ee2dcf12234ae612da54c2f3f14b44252d90d66fa73428001bd3d320bec8f6000af51aefbe0101b5a5ff0ce11e174dfe26f1d11ed8172119f2e2d1d8e227d6252da503150fed4207dc86d0fe1cb510eae9c0ccf936e99212', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 20, 71, 'fgkwgyvxkbpi', 'fact', NULL, 0, 1717243208000032, NULL, NULL, 0.5, '\x49a8b7c1016a24c0f701a4d12adc01a497ef6501', '\xa87153d5030000000a0080000000000000001f0afa001f0afa', '\xb192b43a0000000013000000104e2f1d1603121ce6190d1df222f821ed47f4e329e10129d816dd01fa19f51d451fed94f3effd480fc1b3060ad7251faf37e826b00a28fcebe601bc1313e311f6fc15fdd7384ad6123b0a09fbd6e41fdbd62aef18181d0801e28ad9d41714fa2be4cffb191f341f110114222116eb0ecc160de50f24351e0006efcbe73f1200e425eedf04072002e220e02c26ff14131c26cecf0a2ef2202db808f2f3ee15d519cf00dd020bf9cb1be405e5ec2a40f8edf0091ffff729a3240de703f92924f5e9cdfeebfe061c1f1c38d3d2ff22d8eae1b90940dfeffbf20acfa9ebf8d5be0025190842feef0341fed80ff928c1ff13ce111df708ec2b38f9dc7ff581f229f90f4fdbe0ca0c2d2202f30f1af0c61ef701c62317eaf6ce00a620f321f3fa06f60bfed104c6ea1ddd0576bdb40b4435faefe3093a074bf331032cfa330a280e00fd560e4cf30bf0f124290afbd12f07dae831f0dc0af2fe4c1adff7ece616180f06111a15ccfa07e9d9a3e2eff2e0ee1fbff937e0ec0708f0102f05e840d0c7eb', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 21, 72, 'xvvxwbjriufz', 'entity', NULL, 0, 1717243212000035, NULL, NULL, 0.5, '\x845d87cb022b19085201765f829701d2a30878019b8ed26d01700733aa01', '\xca5285c8060000000f0080000000000000001f0afa001f0afa', '\x4767cd3a0000000021000000abcbd21e01021c0e14dd0dfe06eeea0115f21881eaff0de9f7e6e50304c309091d0d2503e0b711f0151cff03fef90204104f15defd0ce616cfd3f6e227ebe82507211325e1be0dc9f128032b23eafefefd33200afffb20132010be0d2a0fe31021f1e31df834f8f5eb05ec29274ac613e6e8f30dd3105cc70e11c6ffecf0c800c84026120a09f724f6f4d51bf310f2c2fdfaf7ece123024a26eb2316141622e1fdeaf915d7cbed29161df304fb00de022e29c118fff708f7d90a29bcf822e510b127fa0416fb030d0f240deaf31fe90ceb1d1609ebce1e0bfd02f8271551ef002cbe11ffe9f70e3e210def2c10f11f151cbeeb10fa000410ed18dae9e721cdf1f130cbf71205ccf4411e123adce718b303e2c7d615bd0b3222f8fef2381f2b210d02edffe4033436cbd9d2f30301b4e90bfde443e81a14f2081fe0f4dc2e0b00f1fb26061af5f1f410f4f5f0d02efae6d435fe03ca462ff2f81b25eb03c4bd31fbdde8003cf9fa01fc16160b1d170fe002ccfbdefa11e7e3d3deedee08bb2237', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 22, 73, 'zydoqwgbzegx', 'entity', NULL, 0, 1715515200000000, NULL, NULL, 0.5, '\x737220e701501f07b301', '\x01dc349201000000010000000000000000001f0afa001f0afa', '\xc74c023b0000000003000000d20a1400f704261d13fadce6e5e5d930f41b070fcafdf60921080ee7dbcaf7031204f2f0f3060307eccbfbf3fb1501030dfbf4e8e812091719f7f61e03f0f8021af4f9fe04d60a16e30d1a1a25162ff4daf306eb0b1e07e213f6cb230bfefb02dcecd67ffc3ceefd03f023d30b101ceb03ea14fd022a32e2dafcc904e6090400ee150d0cee1ef3fa10bed6d5d3e40bff380af4010427f413fee12aee040216fc15131de91cfc0020dc00300ae3013a302deae0fbdf05fbfe10f318efea351914f5f8fae8200ae4042bfbdf192be8e9dfdcf8ec0f02f8f5fcfe0b0ffe290fd800f702d104290cf1050201f2ca16fe171018f9f703d904da14ff1a2c09d1ef01f6e61a0f3b2df106f309f8f53cfcd8ff04f21fcf00f6e0f4f32a151e25eaff0425eb02f002e01b2215f4ffda100dfb0b05d8fdf432ff0607fc15111e080cc8e20023e9faf935fcf709e00bfb1c00dd40e9062ee7201e02f6daf8081427f70f0b31daf0f5091404d314e50f19e6edf713d31bf6ecf41f27fefae7f5e413fff60d03', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 23, 74, 'oyvwxeffawbc', 'entity_fact', 'zydoqwgbzegx', 0, 1715515200000000, NULL, NULL, 0.5, '\x737220e70169cc40910227ae00f501', '\x3b9d5c2404000000100000000000000000001f0afa001f0afa', '\xaf70b53a000000001e000000ea19430dc4277fdeff3231ce0322f34afcf8e21ef3053b10110cc8e5e2efce692ef031e414ce321bcba6eaf90131e93824c1c8e0e5f512ee1908f90c21102630fecddef805f8cf02b31a003c33fe02e0d5ade413f212e5d8d5f2ccc00d0a16eaddc80c2e21350011e4dcf4dd180b09cb24f5ee01092325f11900a6091309f500102a321d161fcd10ecb2e2dbf2f3d708e6ba1afcdffabb1f0df636e0f01609ca070bfe0021faddfde40e22fd051ddb0842cdf922f404550438fcb30c122b09ed0700f7f6051aefea1a07d3192df3e6e2f8db0bea03e51abc0608dd011018b700d338e30b03dff7141802b3cd15f6fe1646fbdc4eaa14d6e6eb1b1a17f7defc8dd0e829dd2dc0fa1df6d6e01d0702cd02bb36040630f3e5023d2f10122002044ddaeac80e02c71407bf0fd14bf8e91c28cc02f26c170d1036f71a254c0fe40a0021be06ce75faeff1e441e329e21d39e1361e01f51d3bd8decf151bf1e8170d2be4f2a7f511f2dcf8f5ef221102e020eafb18ef292ce6d606f40b1515421105ff', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 24, 75, 'gsknlbhsdfxw', 'entity', NULL, 0, 1717243212000037, NULL, NULL, 0.5, '\x13671fcb01501f07b301', '\xe53ab5b001000000010000000000000000001f0afa001f0afa', '\x57970b3b0000000002000000e002e109f2f5591cfceffad1fff1f618f9e8f3ece00b052bf7f013fdf8d60e202bd9f7f5f2f0fbfeeff7fe1519060b100a0413ebe91d1022f21a0cfcec08dd0c260fff18dd010ef5fc041f00fee44114efe2e50bf5fbffeeee0fed041f0bd1090b0ee67ffdfc250f02ed09111d190df0f205fe03f8f7f1cb0818fbfbe2f4fb0017f60f11f718e9ead80cece10cee34070df81101ee1de91ef4f301e0e218110df7f9ecac07eef3de12ede613180b23050911f5f5d00b20f30d0f1719252c020ecfd2030217dfe7f42aeaecf91600ec0afbe5170f051c06e30500c5fe19dcfd000f03030df5ed1bfc0fefecea07fd1220f5ebe41dfae814f3e91c080aff24fbf60213f63f1f0eefeee407e007000ff0040715f90af7edd5e000f1e605011014100110e8fde6e50b10e436f101e017fe13bc12e2200900e2031100ee072f000300e30e0a0f3e0be5e70511ef1e0e0b1012e8e1efed0809fa1b0af0ed401e14052104f131fcfe19e64df8f618f5fdfdee0b12e6fdf5023018f003ea00223c050cf2', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 25, 76, 'mgrcrfzcvaza', 'edge', 'zydoqwgbzegx', 0, 1717243212000037, NULL, NULL, 0.5, '\x737220e70180684e530113671fcb01', '\xe68abc1603000000050000010000000000001f0afa001f0afa', '\xfcafad3a000000000f000000c4e0fdf5030e43fcf7eecef7badacd31220540e8c901081a2cfa2ae6d1c1ef430efa1f1c2515ec13edce09f40509130c19f20bd1fc10005c090eec250502fafa33e3d125f8a21f0bbd3f3d51421457e2ceaa3101fc1805b62bebd600d6f6fef3c837e87fd65621fbfbde49ef1a2a38f608d110f8f332169fd529bdfdb91f190000182416fc32e5ed3ac5acd2f9bd0ef43f01db181017b618f8fa31f5181ef30e05fefdddf1e5e916e6083623d50252336b01d2f0b319330030f35ffefc4e012fd3f606e43d00ee1121e1af3245ccf5e2fcda3b2a200bf8e30b251bfe27f2e300080cb9f119ff06e306f8d7c102071de025eef311e90df81b0e131703bcfbf3ffe74f0d2218fb03d109d0c126ebd000dfe411d0e3fbcadbd33fe8ec2211e11634ebfff9fbdf0c09291318c8152ce7121ca40af83b0a28d2001f130ffb2bcdee0003f608f829f1f5d3ef0fb32efdd46eec3c12c01c28130805e2fe07642a200a3acd011cd4220ca13ae7e111e501eefade2103fe080418ebd6ce9aec29e5cc08fe', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 26, 77, 'sshcyiztourm', 'learning', NULL, 0, 1717243213000038, NULL, NULL, 0.5, '\xf9efbe7101107fbd4f0169cc409101', '\xab2cb6e2030000000b0000000000000000001f0afa001f0afa', '\xea5aaa3a0000000015000000fc00301adb2877d9e1152abd28ee0d313dc1e004d5f62419d10be4d30be3bd5536f70ecd3fd46716c5bcf909092aff2319bddeedfdf419e6d70031fe2c09202439c1a5ff28ebecedc9edf41d2901e3f4d8c5f359c3cd1ad7e62a21d4f8fde0dcc0e62557d03715fedbcae026421b09080039dff50ef72501300dc7f3b8edf500050f12344018c010e2faf6050518e30ff4cc2903dee1dbf712160e0012222ce8fa18edd116ced3f80525df1f052bb7f935eee71ff53c54f63a01db1b4941dde5f7fceafe07bf0ce64cd1c7240d10181c35f331d6ec0821a504eec3f711e9c900f1351cf90cd833efd32bd2ef252e072478ffba22b73ffef6b8460c26e1bfe6c2e2f6f9d7e0f00610f9d4b8071c05edfb14171b0c0e07d8e31d1814f032ff307ff223d5db1ccd2024dd18d73a1eddf618a406f4473fda190a0527da2f09f63c00f9c61e0e62e3eab8fa4ad4fdc43f09d922f1f7fd03360df2fdd20e06eef70a18ff02d4e5f1fcd0e5c4bb032707d5f829e33a2c2f20f6f2f9d7101c3723f7c0c6', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'tenant:', 2, 4, 'tpwwfwgogzbf', 'correction', 'd192e3d50dfde8255a7348fecddaa6e8', 0, 1717243213000039, NULL, NULL, 0.9, '\x76ba818e01843b646b010dbed51a01b7efdc8301b2d7868e0127ae00f501e9399cad01d3d67d2001', '\x4215c23e070000001c0080000000000000001f0afa001f0afa', '\xa3cba03a0000000036000000054b03efdb3e580ee04530c0f02af941ddd3f711313823046117e23122eb1e54d1051fd407c1061e29e0cbf8fe3131190c26db1be615fb9af434e2e3bbf9fa1e16eecaf9bf10b5fce1f9bde5ea2d31f4e602cc0d300112bd54fc14083747470f39f5112df710b91bf3020c1f0fb7001507e5de41170a06b8cae0c0e9c5a51800cf1a2be73f192510cecceac301ddfa1cfeeb0fdf24e01a10b3270fe00a1b001f19bed92a1009e302d83365dfacf10c330523fcdc14f015e60553b50a0609160781e9e5e559f40b1cffee39e128d122eff008c4c9fdaf33e601110d1705c30400f122d718daef4eb9173de305de22f90726def82cf97ffc1ede1ef31413ff04c1a9c529dd48b7003d12d3dd202ac40eff11e02ef0ef54ed37c02be4ec173bfacf02e6eff6509bedc1f0cfe1ff010a27fb111a060ffaf742f7ff2518f6064fec00d9d3db37f0bde6ccfd211bf4d91401f9ff30beeddbfbc61e100c20fc34e62b24e204a8be0c3d3322e48fe632c021a5d0c4c247fc2906e9f60d1ccaa04d1b0500', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 27, 78, 'hhceszeofigl', 'decision', NULL, 0, 1717243213000040, NULL, NULL, 0.5, '\xf9efbe7101f89f44ab01b550602001e583ee7d01', '\x36f8c91d040000000d0000000000000000001f0afa001f0afa', '\x3a1daa3a0000000021000000ff1d0d07e916e7ed180015a0bbc1c21cfbbcdb22c41ec831cef63b0d12d0ec24070c30c729e91b1910b0d1450e30f2f7f714e1d3cde6122d0931e02d2110de123313ccf8ed111bb02015eb021f0513ccf9f1dbe210c335e116051f1ae6eb3f07ea2fcc35137ffcf18a1122ef0dfafa0200d5ef0f20cf42dd1d07dd15deed3400f8f7b15fc5facfe7b514f9e3ceec371750d7bff20befdfee0e48d9ab0f14ea43ebeacd0ceff4f8ed0b22ef240fe4eadc32c3f0dcc30851fcdb480b1338f3f110f02bc50d39d7f1305210db08f423182112e3f6dd3d2064d3f520d122e4d3fe0039dbc310f9fed8fbc721fad939f121075ed0ed19f2fdcbfacd21cc06d9f6e3f0e60fec411ff9f256fae6d40af101200120d07018e900200fd391c8f3050f04c0022ac62a27121fe6c91fd4e4270e1dfbccea0427501131b42007f32af0ede30023f0fa4317e3fddbc455c305dfeefc35fff110dbf848f8cdcc27020102d83b112f0130022a16d5ce05e4e93a17dfdfd3d90ceb0414602bfc0e00232930d0c515', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 28, 79, 'pblmsqqexgfx', 'decision_outcome', 'hhceszeofigl', 0, 1717243213000042, NULL, NULL, 0.5, '\xf9efbe7102f89f44ab01b550602001e9399cad0127ae00f501f4d007aa01', '\x334adcf4070000001f0080010000000000001f0afa001f0afa', '\x5e95a23a000000003d00000015590c1ab23c2d152eda1592f0f9fc3cfbd7c735c832d81d01032f342210e1621aee2ae7e909190709e0ec6a0b3cf81afc1ad0d2c1f9061cef28d70bda10d1072bf3ebf3ba541ee4e711e312ed3b04dbeac4c1ce19ec219a21f719e5ebe32af4e9120f3d1d44ea27ca2719f427f71ca131db30cf7fce0ef126dbb326b2eb2700101be04f021cdc10d417170fd8e3f70c19dfcbd3ec25dc152a1e3cb3e3fded29f5c0da3ee117d120f3021ee1ffe5fddf15a80bf3dc0f1dfdc13ac8294f1d0cfdb01cdd0b0af9f21b3503cff52110f4efebe93ef7f2e96fd6c3f8f832e5e2e9000fcfcb2fa4b8f81501f6e0cd30da071d2a000043fa15d3d4ef11121611fad3a7c998d11537fa304920fdf33a0bc40ed515ae540aff58e6f9c9d6e9ebf332099e0e2ed72d33cff828c70de1f738cb290dceed0228231607f7fde8190a1ad5c30010acf8013cfcf8d6d221d2119c13ce170e0901fad049e9f8163bf60213ec190d1201110e352ed3c9f8b9ec4517c2b8d3f8ef2b1a234211e61c1ae3213f4ecd18', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('', 'global:', 2, 5, 'pdrilzlukzpz', 'pattern', 'parse', 0, 1717243217000048, NULL, NULL, 0.5, '\x16dbde850165e56bd7011de4062501', '\x3da2112c03000000070000000000000000001f0afa001f0afa', '\xf571b83a0000000018000000090aeb0fe2d3f734f6e300e8cfef16f9d2040bec0efbaaf01026dd1800f92bd0114d372d23e11ceb0be6df0c0c09fe0a12ecf1fa16041d19111210ebeb05da1f05efe50ad6d6bbf80020effbf9d4e9def7db3b661a28fffcfb18f8d30f0b133af8cbc354e92c2addc2f900170de60533ffc422b8f2fc151e01fabf20f8e93700f6bd3ff1c0f503f5ae161acbf4e3f32711160405ebdbe3ee001a18f733081cb9f0ea18c63b13a0d01cf14107d3ebcc100ceb133bedf92ae1de1c2bf93afcfaee4ae5ed04da64a1ed40d43be5e9ecf5160ab33702ec1421be14f7f8e2a6e2d00021ebc60e32dbfe1c0d291702e9065d7feff1f00fc80d4127e6fc221ac0110f1bd11f941efe2c17e71b0bc80cf1dc133cf93131fe19fd2ffc15dcbdd9bcf2dbe222dddefbeccbf00506fa161d0022f74a220b03f54eea1347d7fd022d33101500c9bef0f5103809f4d20efde4e90602061a1ad900fdffe80e270ee3ded603322cd8c9ff540c0701133519df18dad7ea1843d8fbd4e2fff7f334e6f1323bff20fe', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('', 'global:', 3, 6, 'letmpfuwocuq', 'procedure', NULL, 0, 1717243217000053, NULL, NULL, 0.5, '\x27ae00f502f9efbe7102e9399cad01b2d7868e01', '\x22771df106000000130080000000000000001f0afa001f0afa', '\x0cc2b43a000000001e000000e042ef4eab4a67eb21f006bf35471846d1fbd6f4e20e0f282109200d300ef46101e409eb26e72aec1ce6fa330b461527eae4aa03ba221cf00b16ff16d7fce543241fe30ff61cd9d8cff0d5dce23fc32ce2dce436e90e16c40ae608fce714faf308db0035ee1bcc1c0eefec0256030ec01e2ce7e53cead4ef2702e9dedcfefd000eee3b053df703fdda000410f7d6fa08daee2fd4ef09d323ebf64b1209041705d1c4d6f2ef11f623c9011dfcf5f40cfd1f051b01eb250ae3026cd4400c01d4fbabfdd2e823e610f50d0d14e904d70912f6fc0efcdadb0ed111e0e519f9ee0b0012f2d73dddc153f63328ec3f121bebe25027de3ce22f01a6df44203f18fd16afcf8dfcec39eb002328f01b1848cbdf0104091b002d23d3f5ece2f2cc062423f8fa1cdd111dc6f6040cfbf6f7f9e113eae037f6e80de90cfa180d0af4e20f2200bbc9063749efe4ce1c2cfa1dc028ee1422cfd8e3ceff110729f4eae2060a06090a1aebab04450300e581d239e2d6afffde055805080cd7f9fd10d5f72e513114', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 29, 80, 'flnrcdixhftu', 'goal', NULL, 0, 1717243221000057, NULL, NULL, 0.5, '\x69cc409101b2d7868e017bf7f27301f9efbe7102b550602001', '\x60a0c9fd06000000140000010000000000001f0afa001f0afa', '\xae52a03a000000002c00000019232827c3384de0c2362b81c9e9f42e18baab0bf4d80c2ce72302d1e8ede64214ef01ba36cd7c2ecbcbc927e231083c1bf3e8e9c4e90cbce0310908ec27f81726b78f1a0af700ddebd2f22a3e08f3e9dcd9c250eed93de40c1a2fdffcfef70ee3f91848de4928fdb1c7dcfc440ee8fff72fc9fdceb640f938f8ea10c9d50800edf1003e1e0eab12caf8ecfed702101c16fd18efc4cae6e9f83013e1301f3f050cf1c6e010d8f1fb0b3a1f3b190dd90053e6f7e3f84238d80a16ef11210301ec1619d40612d5f7f35b07c924572a0a21f0fc1efc091318c6051ad510d6a4fb00f82ff0181ffa0edd1056b0ee461405067ee5ee24c066f7cdbd42ce2ff6ca09c7cae8dddb09ebf17318d0c40920f7e00b3403460ce607eeef09d303e1202f1633c534c1e836dcf4f1f413e8481e094a15aa2818284fd8fae9f42ed60740fa1c000dcb27445dcae6ffe45cc8fdc911dfd32c04cdf7ed43f8eef1fc2813d420131928eec7bcec14ceccf3b5e22b35ecda02df141f473102f2f8df04052435dbb7dc', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 40, 81, 'gvvowgczvmkk', 'file', NULL, 2, 1717243224000064, NULL, NULL, 0.5, '\x107fbd4f01f9efbe71027bf7f2730154a255db01', '\xfeffa110050000000e0000000000000000001f0afa001f0afa', '\xc1dd983a000000001b0000003718302ffd372afcbd22dbda16d407df42ae33e7d507061c23203ed1fcf5254c26be300130df2e4fb9062411fbdd0b332845f7ebc2e8fb21b8f407e7d001f93a4804d83403e2dac914d81e415703f50100f8c430e4b519e50ce63a13d6edd903d503053aec192725fad019174f2c2a26e7e11f0361c5651cf20eebbc81e0fa00ef2d0c343f230602cd2d292af51dfee21f0ed708c4d2de0608f828297bfaebf9fbceb7a6c3eaf304ad40fe11032e1a1df3e4adbbcc39de96150e302a362902cce402fa2149fd142b64eb264bcc150022fe1e334a0e2f34ddd71fb82410f30200490713ed15e218c91404a721261dd8fd5bbef1fdbe46f4ffd55bc840b4dc9a24d9ebe22cc0f9d84d4cd5e13f1ddacce625d4e7defe00d4e30210fbf81e21f245011b2eb53bf1e0222a1cc33057e40419d3eaf2080fe4fcafdd49af06f6143400fff7f13ffeb3d8c54841b9dee33bba17180dd6fcd4faf40ef0f72441fd0df7e8f2df1a9dd5d8fafeb391c905e5d4bf1ff1342bf52cc1fefd0328e601f6cba2d0', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 48, 82, 'edpwtmwudosk', 'fact', NULL, 0, 1717243227000070, NULL, NULL, 0.5, '\x557a918d017d392c8101337d07c401233bdfbe01f42b801c010362aeb401', '\x1b7d4b97050000000a0000000000000000001f0afa001f0afa', '\xda9fa53a00000000270000002111533b17fe3b0b3c01be07f5490737c2161cece1e22330c71731de21e5dc24f40bec050feddb361d0539ded0fcfad26009f50020f008edd8045a281a1b0a1a0ce2a50e3006ef1df1cac8210b177fefa6e9ee32561cd73dee03f7d6e6dcd300c3a9ef392640fc2f5ffbcd36d926e00449161202e41df60fdfdae9dcec0d6e001009ecc8e4e6201005df270f20f6e70b11165ecaf9fd311320f102e00f0437fa04e610dd1adff40013d419c7001819fdcce51f0523baf6dd43101e56373de6e02db1cd15c7325d0bfbf11ecff7febdf81321f9120c2f2e13c40febc32c130f000c2d17ccdde4cd31d10bc6001c133db3132dcd0fa833e51d09121830c2e4e6fcc6b6eff6ede4122520d8f8feff2bc7fce413b9f8e1e63217ddefd4e2e632ef2cc3e3efea02bfc512dfedca344dd217e2c0fa1ddedef4f9e42919fcf5d53cfc00be19210637f422e6d82445f5cf12f7ec6d161332e9ec47ea2bdd0bf50b4eff14fa2705a842ebe8f0094ec3e6c15316ced1f392ac2ce130f5dfca0afdd92aeff0', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 49, 83, 'csdxgwqottrx', 'fact', NULL, 0, 1717243227000071, NULL, NULL, 0.5, '\x557a918d017d392c8101337d07c401233bdfbe0190681c7c010362aeb401', '\x1a1ad013050000000a0000000000000000001f0afa001f0afa', '\x0aba943a00000000270000001bfb5d3affcc551332f7ce03f13d2931bd2020c6d4ce1a25aa1212d020e2d3330b2be9fd0fddfb5210124ecbbdeaeebc530afa172c00f1eed90954022832f514e5cda117520bdf26fcb6bd20fd0a740ab9ec0d3a6224e932ed1eeec3d4d6c8d9d49c0038112d000e42e7d826da35d11254290916c5110d0cf2f4fce0f8137f000102f8a8f4f90c06f8d041013cfcf80b2f2774c007f42d0e08e712f4270f1deb0e0a14f910e2f8ea17c80dd5062b2bcfbf0c060048b80ee7380423565f31e3da2fbbcb15af5662070cd729c80ffbc5f6ec30f622073d4b2ac81be69319041c00193f37bbd1e8a938fd08cc15e62619abf723ce019f3600150b032318b3e3df05cdbfebf1fad2064501c40ded0351ab02e306d1f5dfe14c38e512b4e4f31fe72cc6d806e80fdbc61dc7fcef3563e90edeaae60ed7cdcfebda0447dbe7e82ff600b7160fff40f221dfdb3947e0f11600dc5a201a2cfce651eb23d81de5f751072c280e07842edfe1f1155ba8e1dc722cefd7fb88d528e618f0d4c423e7dc33d6eb', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 53, 84, 'cssnvaotzwip', 'message', 'pets', 0, 1717243227000093, NULL, NULL, 0.5, '\x0b48f0cb01fbe4fc3d013e2f8ecc017c6975de01', '\x3418507d040000000900180100584d0000001f0afa001f0afa', '\x4c73ab3a000000001c000000122bfc0ceaea2e815d0a0ac5224002fca9d0f900dc6a180af3e9f53100bedd0adefaea0ae81818f900ed42d7de03e7003eeadfc324244ffa00d5fae03f1fea10acf4d81b3517ff1b3046d00443d4e42fec11f2cc42d1fe06c6c2f20749bb17cbf7fea3490afc130a2cf4b81018e2f123cf6b05f41a14cf3afc26d6ef0232d7001104090575bdb9130ccaf320ca02311fcb0215eaedecff16ece134b30a2a34de1feeb5d9fdcb051d3be91a5605cde940d62500e9e4eac0eb3af2daf3cac2f92215cee0e7d8c9fcf711bedacdff02fef8272ed712f10217d134f9fb1e0daace0003141e19df09133cdfeeda1a2c0a50f420f342d4dbe9e72304030413dfdbfcc4afe70cf5f3caf5231525fb18ffff17100bcd41fce6de0b13f2fe0fc6c305de1be5f4ef16f608f309f6e4b02605dc05160bf912fc3ade1e574b18083ac9ff2d0003101c3409fd35da34d605f4ee11253b47161917b93a5b23e70c03141f2be728ad51e8ebce192e111308c128e00cf7f8f011fb054f4ef50502dbfaf62422ca13', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 56, 85, 'ghfrisodspcd', 'store_item', 'drinks', 0, 1717243227000096, NULL, NULL, 0.5, '\xc7a78b3b0121ee9ad001b2d7868e01006e409001', '\x6cd0e5de03000000050000000000000000001f0afa001f0afa', '\x4746943a000000000f000000dd311af02d3f79052bf101ed08f41944f1e3b2b9d65f4713f170f615f200ef410220b30a10c008f9ddc40c362118e21bfaefd2b8c21f22d603ee27f7f2dc044b182cb046b7fadf042807e5f5fd13d03a113d067feff416ed01f10f16274e8f38d88def4cdf2edecda5bed4fd3ca71cd79c0bd3ef22eb2f04d2d0d8e19dd41d0001124a2172e6e9d7cae423ccc7d00ebda7280ce7fe1213fadb0f390c510032241d05f6e1c4eb0d77d81b06fe04fee61af705cc300b3603c5f942ecbe0e0321e9f6eba0c225e2fec8dcdf4bce28060a08ffec0506d502e1ba1725b7fde1d2c10021e2da3b41af1a2f6a2e146af1620d0f685ad247f5c2dc1712502d1100f10418d50feee92eb9e75772f5f7fff0de9f1fc363283abff303d8dfe1c7d4e5efea093ffaf4112b1403b4acd6090dfaf6a42012260af3421bf40ffd2d0df314643400dba1d24f0ded04adfb0bfe290ffb1823e2c7eb1c0a0e0526053c2003e5023336e01abccc2d3efbebe7efe20cf0d7e61ff7fb1f101028f8fb2834b0cc290b42e3', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 57, 86, 'ncttrkmbghhj', 'mem0', NULL, 0, 1717243227000097, NULL, NULL, 0.5, '\xdbf6308401c1c15ecc0137e067eb01', '\x2bc580d502000000040000010000000000001f0afa001f0afa', '\xf9d6a63a000000000f000000ebee30fddb31d5bec623ea0df11012d9d0f8eff0d5fbdc0b1245170c16bd8f13dd24f4b10b0d2a521ec902e5e1e8f2393338d6020b1135fa3ce8161f030bfd12f007973fe018dc1f0d1ee7f2ffc70e01caf2f42c021d036915ce1134f609cefff8e30c4d110fce16c1d6f812afaff126eacdc7fe23f802d12131f505df3a1500f5b25cd049eedff62ae1dfe631ae1ad7fd27e4d9fdcc1729f5cdffe649081300f3e224fc48370327f3c9fce904305ceeedf715fc19e7eefb16c8fc1706c72bd2d133fbf44717400033d430e10c2826fc5ff700ce27f2f81a15ddc4ee36db1d00e505ef260ee1e2152d48fe2824e317260e01cde12fc2f91c2b47f731220eedb9c61f19280919ec10ff044b41ed3ae643fbeb8912d8221cec0413914903f4d00300c90ec3f30bb8c0eecfbe2ef72eca4ec8c72404d2e033e0343a01ebc8210e00f9d4041127810ff0371b40ba27040212c4ed31f40ed10f2a1b37f7283a191dfc3bce0ad90623dadc079ef2eaf20cd53313b8eddb33040133ecf425e1ee08d910', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'project:apollo', 2, 6, 'cdpcrpkvlelg', 'pattern', 'report', 0, 1717243227000098, NULL, NULL, 0.5, '\x16dbde850184772fc401e8f77b4c015ee12fc201', '\x8005f02a040000000a0000000000000000001f0afa001f0afa', '\x25bdae3a00000000220000000121d53bf8efeb00143d18f1fefab0edf31a07e4000e2d144a11a817eadad63ffbfa30e6fa0f2df005130d0de015da131d321e2be2080100f503c201eb05fa0bfc08f6efd713141310f1071a13020cb2e1d5e01946175cfe10d6063f32fd9ecc06123b5d1f2312e8e1e63243d00823f3ec110ffefe0714fd5d27cb0fc5fe2f00edb72d30f523113011170632f6e6f2200047efe147d439090b3ff307c2052ffd090fe107542afbf9020f01a79c0101224414e620f0f6ccee1ee00afa01ff04e6ba285020fff6def54e11f9bc0606a52c40c2eced0422141f0632f4fd1bf3ce00b741dae5000600f9e71e0ae9c40a150620deeb09e7320907ba3c12faee0d6cd394f6f8ce26f402191d071f351aeb08d60be613e6c8f0fc3605e8f8e7d0f581eb010506b22c0cf50d02c9ff4e1414fb38fae52790d9fef020e127dfd10bea4900fe12f84d19e20d4ee606f4d1d7f9ccb8b401d7bad117fec6fbf800530dec1515ffd817c0081a101eeaf7003ae709a9ce0eb236c2f61ff4f821ddfc2322bfc1e2', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'project:apollo', 3, 7, 'qehqnzluzdvo', 'procedure', NULL, 0, 1717243227000103, NULL, NULL, 0.5, '\x4363e982014d9fbdc801e7731afd0105c04be501', '\x45c0a7df040000000f0000000000000000001f0afa001f0afa', '\xc656b63a0000000020000000c721f112a7191c2231fb260332a5e9e3f91d1fadfef4f70f05ddc5f8090ae708fcfcdeb0021c1e1c14fb050600f8c6142c0c025ae741310cdd00e3ddecaa18fd2dbef9370af32b2034eeef0d3cf1001eea06c1f3ff2337de16ebf316e9fbc8fe20f604151726edbbbadbf919b4e3eb02ec18ceef12db03be6e361020e0db0d00e5b713e2fe04fd30020ced1ecae9f01f29163e0a140414253021cb57da0556e2bfe40bed18eb1dede3fc23e5cd1307daf731cdd419fadae0efe71a0ba3f504eabd122d293623003b234526f128f5130f17d7383d427fe71b3f08daf90700d500f307cdc2f31e08df00f3e9f22dfa24f927e81f01da130efcf61bdd1ec7f45cadd6fcf4e928f21815fdd643193ad53d0d22120505b503fa0d28fa2fd7e1ceb7ecd8e6febc110b1c1e14eaee26e3102733d0fe56e7e4e00511ff06e01ef5fd070024eafc2732d7f814ceebf1f40018f60cf80cdf9d0b0f19f2181918000afc40efe5233ef10319e70ee80c1a3ff6e7d6dcf6a645ae09cffceffce32227f3d2def0', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:bob', 2, 3, 'lxniqryyitjn', 'fact', NULL, 0, 1717243227000122, NULL, NULL, 0.5, '\xbade895e01e3200c36010362aeb401', '\x6b0e8b6102000000030000000000000000001f0afa001f0afa', '\xb5a0b33a000000000e0000001cfef2f0812018061ffaeaaf9bf1320100dafee8bf4cd0e72220de2a02ef22080afba607f6cf0b26ef1cedd3d224eaf41a10e5fb0d12ffe62337091dd01a0152e62bf7e9dfd1f5d126fb3bec1cd710fef121b5df0a21e704d0ff06c8f1312e3a02f5cd4afc0c261be3271308eb961efb0ff816d40dedd71711e9e82aef1928001bae25e337d4ea2c17fefae9ede249f1e7290605e6d4def3f8173ed3d304e21dc6f7e418e01bd905ef1fd31e0bf4ec2c0dfc3230f61c332c0e14d0e81afb0851ef3038a91baeb4f230f1d2f8eee632d035250df1e8e721a5f00ac109ebfa230020f6d2c4e3260424ff360e4025cc10d1e9393ce937f04ae3ef03e116f3d0230110a2e3223c0d1dc9051c2c13011a0affefeff5fc1ae10810f5a7fff1e31cea34241fdbf4041e00fbf4f7c6f8fbea0c270b13f407d3dd3dddc9322f2b39b76600e331dc1fe20cdac5feb229e815f523f8e8dbfe2242e028f5db140d01fe76df281ff9e2ebfbd0cd07ecf222eb0a1412162ef828fa3635e91fe826e12f0f350c49', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 11, 66, 'ypvkpurymisl', 'summary', 's1', 3, 1717243201000015, NULL, NULL, 0.5, '\xbbd5249f01b2d7868e01', '\x6910287402000000070010000000000000001f0afa001f0afa', '\x58ef983a0000000016000000cf0e0a240c157cccc8f6da0fe5f8f7ffd0d4ceeaca253f21574d14dc0f42fb2cd924911951e331dcedd1120cf52301e2041cccdadccf25b4f9091a4cc5bbe562fc1b9e5ef0ddd9df13e7c9ec1829b5f4e406f67fef2023a8f7f206fcc869ed200d10fd47d55aeae9cbbca0da4bd6d4fcf73ddfe616efdad6f20ff1e4f8ff1a0013e72d3d7401f4e807ff00cccca9fbec96180fd2015c0520cc1635244b200a21f10e0c0afac62558072a1712bf01b3f51a050301061e1dd6d24a3d210df500dbd00cd1ed2cce0f35fef9110d2d1737f511cf1f12c9f2d716eeeaba2221c3cb000f0b9f2719d02f01662f180e03532ade7a2ae33a3202c3d30e2a3bf2d4fe410ea4140cfcf8cfd51352cdd6273a0cba27cb330e13fcddefb010c8d9d70a200cd6dc52bef2660229b9fff40e29cd03d108e429e708451e08e4e617098f0b121400bce0113b18e2f52b2533f530ec0d1c2b4ab5c119f4ca332cf80c140400f4eb11bf12dcccecf52fd0b2da09273122c621f5062a4d2717f70f090accc0ee202bfc', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 59, 87, 'pphrnywdjeyz', 'fact', NULL, 0, 1717243227000093, NULL, NULL, 0.5, '\x0b48f0cb01fbe4fc3d013e2f8ecc017c6975de010362aeb401', '\xb0caa12c04000000070010010000000000001f0afa001f0afa', '\xa005c03a000000001a0000000038e9f9eeff2d814efcf4cd1039ef07bde202fbfa581201f6ddf72207d3f91aeaffdb01eb38f5f2f4ec2bd5ce01e2fd2aefd0a73414490806d8f9e33719e00bbfe9dc0b36282b042e16f0051fe2e725f814fbd63af0f6ecd7d4fff73cc919d2f1fca4420703070539f1e20f0a00f116e261fdff1515d627240ce4ef1b33d2001afef5f671c6cd010cd0ed15e5e63816d70829ebfff9f707eaf123bb172c1ee10af6c7e3fcd412032fdc0053ebd6e42ff6391ae4efe7b5fc3102f1e6e1b5121f25c1f3d3d1c1f20615c0c4cffe0a11112840e6fbebef27e42c0b0c28ebbfed0004121313d517fb33e8dada171b1042f124f41fe301e5df0a01010a0ae2e4fed5befffff5ff04df2d261ee004fb011c1104c9520bf6f80e04e1f315cbd7f0df06f00cf12118fbf017ffe2ba33fcd3fe1211e501f62ee21f604612131ce1091800fcf2032302f52dc72ef5fbfbe8190532312e0a18c5293f27ef07fe10082cdd13be4fedeed3112f1310fdb021ed11feeefafdf50a322fec0f11e50b0b0b2cf02b', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.entries VALUES ('default', 'user:alice', 88, 89, 'mkdbhjaffcht', 'message', 'pets', 1, 1717243227000144, NULL, NULL, 0.5, '\x659cc9fc0186a6103601', '\x75259483020000000600000000584d0000001f0afa001f0afa', '\x5df7ae3a0000000011000000da3619e9d6b34cd8f9ca020cfeda2ae24c04eafe3c520005fdfaef16030300364513d631fd00eb05baee08f70df2e21736fbd5be01161c37f0f0f625a201260226c6e903b7d2eb061e37d1112f0c04f8e9c0c9ec081615f7c01894c4ebf6b8ec18139b601f27f104edfae004110aebc510db29efe4ec0b051ffdebfcec193f002e2f344e0af6f3da05fe0cd40904f13afafad81cf9fd0dff41d808d43b040ee5fef615d802e7d2ffd4fbf2d7f62ce709cf39f40cc929f5143705180bf70510f431e3002b341c1e0bfa44bc2b29f34dd21405fe1b2b29d0c3aff9df1119f8bb005e1dadf4d3fb2875da1829132a0f43f74c1f2f30cceae1f517f0f605cac91023d75d0e12e5bd06f2101512f5e1f3e603ee2e23d12508d5f4f2f5fcd2190f0d23ec1df01e55d563d7fe02fc3dfba1d2f0f7fbc1ed23f2fa1bfe05fe4ce70dc600d9e4eadb14f016a2f0defd0badef371306f7e7f8f5290c2fe2dde519fb130a2fe3f10416f4ec44bd0a0ec2d6101e6481e3c615222dfa0b4bf3110c0217102cff', DEFAULT, DEFAULT);


INSERT INTO wellkept_specimen.jobs VALUES ('default', 'user:alice', 'extraction', '0:pets', 'eqdxgdcusmyi', '{"session": "pets", "lane": 0}', 1798215260.913295, NULL, NULL, 0, 0, 0, DEFAULT, DEFAULT, DEFAULT);


INSERT INTO wellkept_specimen.labels VALUES ('', 'global:', '\x2a9e841cce46e48718cc31fc52913c4a', 'uxhbzhotzcyd', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('', 'global:', '\x4342cefef936e9624413773296eef235', 'uxhbzhotzcyd', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('', 'global:', '\x6244e7abed4a38ca421f3d0d4f1a3b1e', 'uxhbzhotzcyd', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('', 'global:', '\x6fb361009a0fa35222f53e487aa71483', 'letmpfuwocuq', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('', 'global:', '\x6fb361009a0fa35222f53e487aa71483', 'pdrilzlukzpz', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('', 'global:', '\x6fb361009a0fa35222f53e487aa71483', 'uxhbzhotzcyd', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('', 'global:', '\x792126eb2e44fd9394270cddd3469ead', 'uxhbzhotzcyd', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x071258c1993b5fcd89ff5c61a65b546f', 'mgrcrfzcvaza', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x08b2aaf173974a6896fa4bd674ef2a0f', 'cowucapidhll', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x0c9e45fa0496b37de2c4a05aa6173c9f', 'mgrcrfzcvaza', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x0c9e45fa0496b37de2c4a05aa6173c9f', 'oyvwxeffawbc', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x0dc69e6c1d56a6e924cee5c78070a8e9', 'aqnvdbpwlsko', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x0de4e09c72ced7e627440bf449b75456', 'gsknlbhsdfxw', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x0de4e09c72ced7e627440bf449b75456', 'zydoqwgbzegx', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x1153aaea3288d28d5881a448298f32f4', 'aqnvdbpwlsko', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x13ddc48753395561daa3149c44768c1b', 'xvvxwbjriufz', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'project:apollo', '\x198495cc469b85b2241440610cbe51d4', 'qphanzqfgeul', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x211d38650f36d0ec895166387e475b08', 'pblmsqqexgfx', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x21e5220ad531475677da9a4d47e1f0a0', 'xempllpjkgnl', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'tenant:', '\x22ae0f0431487f8cc49f46735b94d99f', 'fwrjykpbtzte', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'tenant:', '\x26c7573d170c24d5dd337dcb55efce61', 'tpwwfwgogzbf', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'tenant:', '\x2a9e841cce46e48718cc31fc52913c4a', 'fwrjykpbtzte', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x2a9e841cce46e48718cc31fc52913c4a', 'csdxgwqottrx', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x2a9e841cce46e48718cc31fc52913c4a', 'edpwtmwudosk', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x2a9e841cce46e48718cc31fc52913c4a', 'lprwiviyouud', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x2a9e841cce46e48718cc31fc52913c4a', 'pphrnywdjeyz', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x2a9e841cce46e48718cc31fc52913c4a', 'vozijkyoxeih', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:bob', '\x2a9e841cce46e48718cc31fc52913c4a', 'lxniqryyitjn', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x2ac33017e627a7591861b658fec2b1f3', 'ncttrkmbghhj', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'tenant:', '\x4342cefef936e9624413773296eef235', 'fwrjykpbtzte', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x454d92c8a5212ee4fb58fef6d39426cd', 'wqphkxdhgxdj', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x466d6380b21f5a97f316c2ddc2ccfbb1', 'xvvxwbjriufz', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x4b2d183b9c11443a1d738c227f156826', 'nlntsiagnlyn', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x4e33659b7c4bd8591575f9700de794c9', 'xvvxwbjriufz', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x4fb1bab519910c9234e8cf3419ba6764', 'fgkwgyvxkbpi', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x4fb1bab519910c9234e8cf3419ba6764', 'nlntsiagnlyn', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x4fb1bab519910c9234e8cf3419ba6764', 'xempllpjkgnl', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x50f4015e25bac63501569d0e0f52044e', 'flnrcdixhftu', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x57a4b758d6a6fd86771453bd1543421c', 'xvvxwbjriufz', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x5f262dded4fd61de66842dafd9a53d41', 'jeavurrywimi', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x5f262dded4fd61de66842dafd9a53d41', 'kepnjiclizkk', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x5f262dded4fd61de66842dafd9a53d41', 'unetzmrozqay', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x5f262dded4fd61de66842dafd9a53d41', 'wfpjwgxuzetg', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x5f262dded4fd61de66842dafd9a53d41', 'xvsselzmrotb', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x66e1ac41bede93c67cf6a18eced0d346', 'fgkwgyvxkbpi', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x66e1ac41bede93c67cf6a18eced0d346', 'nlntsiagnlyn', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x66e1ac41bede93c67cf6a18eced0d346', 'xempllpjkgnl', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x6742def68cb07d8f3aa1112c6adf4abf', 'nlntsiagnlyn', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x67ed5025b1193edec28c02854cb2e1c3', 'mgrcrfzcvaza', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x680dafac0e868b730830356999dab58e', 'ncttrkmbghhj', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x6e6858cd172498ddf1269fe18dc587c1', 'gvvowgczvmkk', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x6e6858cd172498ddf1269fe18dc587c1', 'hakxofsfaarz', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'agent:helper', '\x6fb361009a0fa35222f53e487aa71483', 'bmynwiadfvcf', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'agent:helper', '\x6fb361009a0fa35222f53e487aa71483', 'pbljnuivcgba', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'project:apollo', '\x6fb361009a0fa35222f53e487aa71483', 'javuucwkxswm', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'project:apollo', '\x6fb361009a0fa35222f53e487aa71483', 'opcvxbzqsgwz', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'project:apollo', '\x6fb361009a0fa35222f53e487aa71483', 'qphanzqfgeul', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'tenant:', '\x6fb361009a0fa35222f53e487aa71483', 'fwrjykpbtzte', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'tenant:', '\x6fb361009a0fa35222f53e487aa71483', 'tpwwfwgogzbf', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x7087b65f140680c2ac7cfc7ef7ae45c6', 'otxqoxurjoct', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x7087b65f140680c2ac7cfc7ef7ae45c6', 'ufmexspfmnqi', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x7b3566282684b34641665ffa832696dc', 'xvvxwbjriufz', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x8a241f52106555aa319a3da8475815ae', 'gsknlbhsdfxw', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x8ad374e2a6f1d954bed1ce3c3c52e266', 'dwaljolnxcwb', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x8cc239549db7de3d5fe6f8edb5808881', 'ncttrkmbghhj', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'project:apollo', '\x915968aef92001630940f88667b8da9b', 'javuucwkxswm', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x95cc5b67d09b961ab8d748e6577fb6a5', 'pphrnywdjeyz', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x9773df7c796daeb9c1ce6a7777b84520', 'csdxgwqottrx', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x98213977af22e53f6731940f641e25f2', 'tjwjquhnewdz', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x989366c66663280761d5afddbbe76a55', 'ghfrisodspcd', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x98d25147bdb144b111e4a11232cb5d38', 'lprwiviyouud', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\x9de15cd1cd008b8486bbeb085fb67d1c', 'xvsselzmrotb', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xadfed75fa46abc2fff0c0734ebc19519', 'qsbjyfrbbmug', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xafec4088b82ee6981a1fd46d5f8031db', 'gsknlbhsdfxw', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xb6b2c13fc6655caf073f46cfbc7866f3', 'fgkwgyvxkbpi', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xb856afb9e8e1e0c8f1966f29bb2ceb7d', 'zydoqwgbzegx', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'tenant:', '\xbd12d104a1648294d02e60cb79879b50', 'tpwwfwgogzbf', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xcb0cb89c039587875f4eebd81d1cc301', 'flnrcdixhftu', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'project:apollo', '\xce3b8689c778100ba7cedf713234fa46', 'opcvxbzqsgwz', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xd189fc8448c2164544fd092faa9d2a41', 'pphrnywdjeyz', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xd5fa301713725f9d0bf55060a84fc421', 'unetzmrozqay', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xd68a2aae7127d4089b5404195d48cc15', 'vozijkyoxeih', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xd8c4f7cd8cf599c2dde60d79198b29de', 'vozijkyoxeih', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xdbd49b3fb142505317d98aa08a4edede', 'mgrcrfzcvaza', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'project:apollo', '\xdf3ccc1a4ed316ab6a425e1fcf471e62', 'opcvxbzqsgwz', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xdf3ccc1a4ed316ab6a425e1fcf471e62', 'tjwjquhnewdz', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xdf3ccc1a4ed316ab6a425e1fcf471e62', 'wqphkxdhgxdj', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xdf415135f39f85f5e1229b1f33aea2ee', 'dqacrwexqzmc', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xdf415135f39f85f5e1229b1f33aea2ee', 'dwaljolnxcwb', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xebc34341b243585f96b470c3d4f1a4b6', 'wfpjwgxuzetg', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xf2bda661f3a8402ca8c7f33fba42c1d7', 'dqacrwexqzmc', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xf377ee1b9ced93c30551ed2fe7a5382b', 'kepnjiclizkk', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:bob', '\xf5709ff28ea706598d6983df6c3cc2c1', 'ezzlfhbpoovg', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xf6e9c8af2ef9eaf234964fc1fb2163e1', 'zydoqwgbzegx', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'project:apollo', '\xf7558484ce3415aea53188ec7e734def', 'cdpcrpkvlelg', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'project:apollo', '\xf7558484ce3415aea53188ec7e734def', 'qehqnzluzdvo', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xf7a7073f3fb3f7775366aee0b1c08caf', 'edpwtmwudosk', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:alice', '\xfd5f4e95f216793005550c2f2fd3837a', 'jgewugjjhtuj', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'tenant:', '\xfe60acef2db36867d1031bab5bcee317', 'tpwwfwgogzbf', DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.labels VALUES ('default', 'user:bob', '\xfe6efadaac20ebbb7f0bbb1bbfcf9a9b', 'lxniqryyitjn', DEFAULT, DEFAULT);


INSERT INTO wellkept_specimen.meta VALUES ('analyzer', '1');
INSERT INTO wellkept_specimen.meta VALUES ('embedder', 'local');
INSERT INTO wellkept_specimen.meta VALUES ('embedder_dimensions', '384');


INSERT INTO wellkept_specimen.migrations VALUES ('records', 1);
INSERT INTO wellkept_specimen.migrations VALUES ('search_index', 1);
INSERT INTO wellkept_specimen.migrations VALUES ('jobs', 1);
INSERT INTO wellkept_specimen.migrations VALUES ('mirrors', 1);


INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'uskcxofzaunc', 1, 'session', 'default', 'alice', 's1', NULL, 0, '', 0.5, 1717243204000022, NULL, 1717243201000005, 1717243204000025, NULL, 0, '', '', '', '{"title":null,"messages":8,"last_at":"2024-06-01T12:00:04.000022+00:00","next_position":9,"offset":266,"summarised_position":4,"summarised_offset":121,"last_turn":8,"rewritten_before":9,"core":"","core_ids":[],"memory_calls":[],"offered":[]}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'ufmexspfmnqi', 2, 'message', 'default', 'alice', NULL, 's1', 0, '', 0.5, 1717243201000015, NULL, 1717243201000015, 1717243201000015, NULL, 1, '["meta:[\"n\", 1]"]', 'About 北京 bees 🐝 bees 🐝
', '', '{"metadata":{"n":1},"offset":0,"role":"user","name":"Al","message":{"role":"user","content":null,"name":"Al"},"plain":true}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'fnwjyzjnxqou', 3, 'message', 'default', 'alice', NULL, 's1', 1, '', 0.5, 1717243201000015, NULL, 1717243201000015, 1717243201000015, NULL, 0, '', '', '', '{"offset":23,"role":"assistant","message":{"role":"assistant","content":null,"tool_calls":[{"id":"c1","type":"function","function":{"name":"look","arguments":"{}"}}]},"plain":false}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'nlsjykikskbt', 4, 'message', 'default', 'alice', NULL, 's1', 2, '', 0.5, 1717243201000015, NULL, 1717243201000015, 1717243201000015, NULL, 1, '', 'About nul "q"
 tea', '', '{"offset":78,"role":"tool","message":{"role":"tool","tool_call_id":"c1","content":null},"plain":true}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'qrnmdguymqdn', 5, 'message', 'default', 'alice', NULL, 's1', 3, '', 0.5, 1714537800000000, NULL, 1717243201000015, 1717243201000015, NULL, 1, '', 'About tea budget bees 🐝', '', '{"offset":105,"role":"assistant","utc_offset":19800,"message":{"role":"assistant","content":[{"type":"text","text":"About tea budget bees 🐝"}]},"plain":false}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'qsbjyfrbbmug', 6, 'extraction', 'default', 'alice', 's1', NULL, 0, '', 0.5, 1717243201000015, NULL, 1717243201000015, 1717243227000135, NULL, 0, '["from:uskcxofzaunc"]', '', '', '{"lanes":[[]],"done":[[0,9]],"outcomes":{}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'otxqoxurjoct', 7, 'message', 'default', 'alice', NULL, 's1', 4, '', 0.5, 1717243201000018, NULL, 1717243201000018, 1717243201000018, NULL, 1, '["meta:[\"n\", 1]"]', 'About "q"
 tea bees 🐝
', '', '{"metadata":{"n":1},"offset":121,"role":"user","name":"Al","message":{"role":"user","content":null,"name":"Al"},"plain":true}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'rnhvtslcbnnn', 8, 'message', 'default', 'alice', NULL, 's1', 5, '', 0.5, 1717243201000018, NULL, 1717243201000018, 1717243201000018, NULL, 0, '', '', '', '{"offset":142,"role":"assistant","message":{"role":"assistant","content":null,"tool_calls":[{"id":"c1","type":"function","function":{"name":"look","arguments":"{}"}}]},"plain":false}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'ktjmfxmvcpvv', 9, 'message', 'default', 'alice', NULL, 's1', 6, '', 0.5, 1717243201000018, NULL, 1717243201000018, 1717243201000018, NULL, 1, '', 'About "q"
 北京 [0m', '', '{"offset":197,"role":"tool","message":{"role":"tool","tool_call_id":"c1","content":null},"plain":true}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'kibvqjfwuore', 10, 'message', 'default', 'alice', NULL, 's1', 7, '', 0.5, 1714537800000000, NULL, 1717243201000018, 1717243201000018, NULL, 1, '', 'About [0m tea tea', '', '{"offset":229,"role":"assistant","utc_offset":19800,"message":{"role":"assistant","content":[{"type":"text","text":"About \u001b[0m tea tea"}]},"plain":false}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'ypvkpurymisl', 11, 'summary', 'default', 'alice', NULL, 's1', 3, 'model', 0.5, 1717243201000015, NULL, 1717243201000018, 1717243227000126, NULL, 1, '', 'They talked about tea.', '', '{"first":0,"since":9}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'vozijkyoxeih', 12, 'fact', 'default', 'alice', NULL, NULL, 0, '', 0.5, 1717243201000018, NULL, 1717243201000021, 1717243201000021, NULL, 1, '["same:f5612543a1d643513a636b7653683229","category:general","from:otxqoxurjoct"]', 'About a b [0m café', '', '{"category":"general","sources":{"otxqoxurjoct":null}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'obgtwhgrpidk', 15, 'forgotten', 'default', 'alice', 'b51a4825463441f0724c68b928c408e8e81b5ffb413fb0b2dcbee6269b2bad7f', 's1', 8, '', 0.5, 1717243204000025, NULL, 1717243204000025, 1717243204000025, NULL, 0, '', '', '', '{"message":{"role":"user","content":""},"plain":false}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('', 'global:', 'uxhbzhotzcyd', 1, 'fact', 'default', 'alice', 'drink', 'trips', 0, '', 0.5, 1714564800000000, NULL, 1717243208000026, 1717243208000026, NULL, 1, '["same:436f529f9ddda37b0b325b9e8cf1824c","category:general","meta:[\"from\", [1.5, null]]","core:pinned","by:[\"default\", \"alice\"]"]', 'About 北京 北京 北京', 'Trips', '{"category":"general","topic":"Trips","pinned":true,"metadata":{"from":[1.5,null]},"replaces":null,"replaced_by":null}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'tenant:', 'fwrjykpbtzte', 1, 'fact', 'default', 'alice', 'drink', 'trips', 0, '', 0.5, 1717243208000028, NULL, 1717243208000028, 1717243208000028, 1718020808000027, 1, '["same:fbabc6c92f79d9ee59ba43942792ceb4","category:general","meta:[\"from\", [1.5, null]]","by:[\"default\", \"alice\"]"]', 'About [0m budget Lisbon', 'Trips', '{"category":"general","topic":"Trips","metadata":{"from":[1.5,null]},"replaces":null,"replaced_by":null}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'lprwiviyouud', 16, 'fact', 'default', 'alice', NULL, NULL, 0, '', 0.5, 1717243208000029, 1717243208000031, 1717243208000029, 1717243208000031, NULL, 1, '["same:f9e0543b93f9413e92a0cec73a6ab9ce","category:general"]', 'About [0m bees 🐝 [0m', '', '{"category":"general","revisions":[[1717243208000031,1717243208000029,null]]}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'xempllpjkgnl', 18, 'fact', 'default', 'alice', 'profile.name', NULL, 0, '', 0.5, 1717243208000032, NULL, 1717243208000032, 1717243208000032, NULL, 1, '["same:9c95a7f2d370304913c0a8d4316f5e52","category:identity","core:profile"]', 'Name: Porto', '', '{"category":"identity","value":"Porto","replaces":null,"replaced_by":null}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'nlntsiagnlyn', 19, 'fact', 'default', 'alice', 'profile.timezone', NULL, 0, '', 0.5, 1717243208000032, NULL, 1717243208000032, 1717243208000032, NULL, 1, '["same:20953c5aa20d7945f7a75f8e2b0cbcf6","category:identity","core:profile","hint:timezone"]', 'Timezone: Asia/Kolkata', '', '{"category":"identity","value":"Asia/Kolkata","replaces":null,"replaced_by":null}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'fgkwgyvxkbpi', 20, 'fact', 'default', 'alice', 'profile.shoes', NULL, 0, '', 0.5, 1717243208000032, NULL, 1717243208000032, 1717243208000032, NULL, 1, '["same:eda44ca64c4c8b328be02bbaf7123d87","category:identity","core:profile"]', 'Shoes: {"size": 40}', '', '{"category":"identity","value":{"size":40},"replaces":null,"replaced_by":null}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'xvvxwbjriufz', 21, 'entity', 'default', 'alice', NULL, NULL, 0, '', 0.5, 1717243212000035, NULL, 1717243212000035, 1717243212000035, NULL, 1, '["name:acme","name:acme inc","named:acme","named:acme inc","meta:[\"entity_type\", \"company\"]"]', 'Acme (company), or ACME Inc. n: 3', '', '{"name":"Acme","type":"company","aliases":["ACME Inc"],"properties":{"n":3}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'zydoqwgbzegx', 22, 'entity', 'default', 'alice', NULL, NULL, 0, '', 0.5, 1715515200000000, NULL, 1717243212000036, 1717243212000036, NULL, 1, '["name:ann","named:ann","meta:[\"entity_type\", \"thing\"]"]', 'Ann', '', '{"name":"Ann","type":"thing","aliases":[],"properties":{}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'oyvwxeffawbc', 23, 'entity_fact', 'default', 'alice', 'zydoqwgbzegx 7590d21116e6c2e9c3c398c68eca5291', 'zydoqwgbzegx', 0, '', 0.5, 1715515200000000, NULL, 1717243212000036, 1717243212000036, NULL, 1, '["from:zydoqwgbzegx"]', 'Ann: About bees 🐝 "q"
 bees 🐝', '', '{"text":"About bees 🐝 \"q\"\r\n bees 🐝"}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'gsknlbhsdfxw', 24, 'entity', 'default', 'alice', NULL, NULL, 0, '', 0.5, 1717243212000037, NULL, 1717243212000037, 1717243212000037, NULL, 1, '["name:bo","named:bo","meta:[\"entity_type\", \"thing\"]"]', 'Bo', '', '{"name":"Bo","type":"thing","aliases":[],"properties":{}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'mgrcrfzcvaza', 25, 'edge', 'default', 'alice', 'zydoqwgbzegx gsknlbhsdfxw 0c7f6a31e51945816f74f274a692c00d', 'zydoqwgbzegx', 0, 'works_at', 0.5, 1717243212000037, NULL, 1717243212000037, 1717243212000037, NULL, 1, '["out:zydoqwgbzegx","in:gsknlbhsdfxw","from:zydoqwgbzegx","from:gsknlbhsdfxw"]', 'Ann works at Bo', '', '{"source":"Ann","target":"Bo","target_id":"gsknlbhsdfxw","properties":{}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'sshcyiztourm', 26, 'learning', 'default', 'alice', '0547a09b56ae00a8c96580cb73c8fd4e', NULL, 0, 'code', 0.5, 1717243213000038, NULL, 1717243213000038, 1717243213000038, NULL, 1, '', 'About a b café bees 🐝', '', '{}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'tenant:', 'tpwwfwgogzbf', 2, 'correction', 'default', 'alice', NULL, 'd192e3d50dfde8255a7348fecddaa6e8', 0, 'tax', 0.9, 1717243213000039, NULL, 1717243213000039, 1717243213000039, NULL, 1, '["meta:[\"correction_origin\", \"person\"]","named:v a","rejects:1","by:[\"default\", \"alice\"]"]', 'tax for v:a should be [2], not 1.', 'About tea "q"
 [0m', '{"original":1,"corrected":[2],"entity_key":"v:a","origin":"person","reason":null,"private":{"input":{"text":"About tea \"q\"\r\n \u001b[0m"}}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'hhceszeofigl', 27, 'decision', 'default', 'alice', NULL, NULL, 0, '', 0.5, 1717243213000040, NULL, 1717243213000040, 1717243213000040, NULL, 1, '', 'About a b nul Lisbon | Not: wait', '', '{"decision":"About a b nul\u0000 Lisbon","reasoning":null,"alternatives":["wait"],"context":null,"confidence":null}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'pblmsqqexgfx', 28, 'decision_outcome', 'default', 'alice', NULL, 'hhceszeofigl', 0, '', 0.5, 1717243213000042, NULL, 1717243213000042, 1717243213000042, NULL, 1, '["from:hhceszeofigl"]', 'After "About a b nul Lisbon": About [0m "q"
 a b (partial)', '', '{"text":"About \u001b[0m \"q\"\r\n a b","result":"partial"}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'agent:helper', 'bmynwiadfvcf', 1, 'tool_totals', 'default', 'alice', 'look', NULL, 0, '', 0.5, 1717243217000044, NULL, 1717243217000044, 1717243217000044, NULL, 0, '["by:[\"default\", \"alice\"]"]', '', '', '{"tally":{"count":1,"total":1.0,"recent":1.0,"weight":1,"gain":1.0,"first":1717243217000044,"last":1717243217000044}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'agent:helper', 'pbljnuivcgba', 2, 'tool_entry', 'default', 'alice', '633924db385b228caa3510b4ca3ff4c8', 'look', 0, '', 0.5, 1717243217000044, NULL, 1717243217000044, 1717243217000044, NULL, 0, '["by:[\"default\", \"alice\"]"]', 'look, task type query: {"limit": 2}', '', '{"parameters":{"limit":2},"context":{"task_type":"query","query_length":"short","complexity":"low","data_volume":null,"previous_tools":[]},"history":[[1717243217000044,"success",null]],"tally":{"count":1,"total":1.0,"recent":1.0,"weight":1,"gain":1.0,"first":1717243217000044,"last":1717243217000044},"private":{"examples":[{"query":"About a b \u001b[0m a b","outcome":"success","source":null}]}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('', 'global:', 'pdrilzlukzpz', 2, 'pattern', 'default', 'alice', 'eff2eb98f28311dd052e3b0143af9f5b', 'parse', 0, '', 0.5, 1717243217000048, NULL, 1717243217000048, 1717243217000048, NULL, 1, '["by:[\"default\", \"alice\"]"]', 'Tried for parse: load it', '', '{"operation":"parse","approach":"load it","insight":null,"input_signature":null,"optimization":false,"file_types":[],"metrics":{"cost":[2.0,1]},"tally":{"count":1,"total":1.0,"recent":1.0,"weight":1,"gain":1.0,"first":1717243217000048,"last":1717243217000048}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('', 'global:', 'letmpfuwocuq', 3, 'procedure', 'default', 'alice', 'd1f3d367f2a38c6dd315c445cdbdc9de', NULL, 0, '', 0.5, 1717243217000053, NULL, 1717243217000053, 1717243217000053, NULL, 1, '["by:[\"default\", \"alice\"]"]', 'a(q) → b(q)', 'About a b [0m tea', '{"tally":{"count":1,"total":1.0,"recent":1.0,"weight":1,"gain":1.0,"first":1717243217000053,"last":1717243217000053},"steps":[{"tool":"a","arguments":["q"],"repeats":false},{"tool":"b","arguments":["q"],"repeats":false}],"private":{"triggers":[{"text":"About a b \u001b[0m tea","source":null}]}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'flnrcdixhftu', 29, 'goal', 'default', 'alice', NULL, NULL, 0, '', 0.5, 1717243221000057, NULL, 1717243221000057, 1717243221000061, NULL, 1, '["goal-status:active","goal-tag:t"]', 'About bees 🐝 tea budget', 'About a b Lisbon a b', '{"priority":0,"tags":["t"],"status":"active","marks":"gfrw","plan":"nrjjtikvvocw","changed":1717243221000061}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'wfpjwgxuzetg', 30, 'goal_step', 'default', 'alice', 'flnrcdixhftu/a', 'flnrcdixhftu', 0, '', 0.5, 1717243221000057, NULL, 1717243221000057, 1717243221000057, NULL, 0, '["from:flnrcdixhftu","goal-step:flnrcdixhftu/0"]', 'About budget a b a b', '', '{"number":0,"id":"a","parent":null,"depends_on":[],"estimated_duration":null}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'xvsselzmrotb', 31, 'goal_step', 'default', 'alice', 'flnrcdixhftu/a1', 'flnrcdixhftu', 0, '', 0.5, 1717243221000057, NULL, 1717243221000057, 1717243221000059, NULL, 0, '["from:flnrcdixhftu","goal-step:flnrcdixhftu/1"]', 'a1', '', '{"number":1,"id":"a1","parent":"a","depends_on":[],"estimated_duration":null,"lease":300.0,"token":null,"attempts":1,"started":1717243221000058,"finished":1717243221000059,"error":"so it went"}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'unetzmrozqay', 32, 'goal_step', 'default', 'alice', 'flnrcdixhftu/a2', 'flnrcdixhftu', 1717243521000061, 'leased', 0.5, 1717243221000057, NULL, 1717243221000057, 1717243221000061, NULL, 0, '["from:flnrcdixhftu","goal-step:flnrcdixhftu/2"]', 'a2', '', '{"number":2,"id":"a2","parent":"a","depends_on":[],"estimated_duration":null,"lease":300.0,"token":"ffdvpdgjorkx","attempts":1,"started":1717243221000060,"checkpoint":{"row":7}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'kepnjiclizkk', 33, 'goal_step', 'default', 'alice', 'flnrcdixhftu/b', 'flnrcdixhftu', 0, '', 0.5, 1717243221000057, NULL, 1717243221000057, 1717243221000057, NULL, 0, '["from:flnrcdixhftu","goal-step:flnrcdixhftu/3"]', 'Last', '', '{"number":3,"id":"b","parent":null,"depends_on":["a"],"estimated_duration":null}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'jeavurrywimi', 34, 'goal_plan', 'default', 'alice', NULL, 'flnrcdixhftu', 0, '', 0.5, 1717243221000057, NULL, 1717243221000057, 1717243221000057, NULL, 0, '["from:flnrcdixhftu"]', '', '', '{"parents":[-1,0,0,-1],"needs":[[],[],[],[0]],"orders":[1,2,3,4]}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'gvvowgczvmkk', 40, 'file', 'default', 'alice', '/memories/b.md', NULL, 2, '', 0.5, 1717243224000064, NULL, 1717243224000063, 1717243224000064, NULL, 1, '["in:/memories"]', 'About café a b budget!', 'b.md', '{}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'jgewugjjhtuj', 41, 'file_version', 'default', 'alice', NULL, 'gvvowgczvmkk', 1, '', 0.5, 1717243224000063, 1717243224000064, 1717243224000064, 1717243224000064, NULL, 0, '["from:gvvowgczvmkk"]', 'About tea a b "q"
', '', '{}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'hakxofsfaarz', 44, 'folder', 'default', 'alice', '/memories/empty', NULL, 0, '', 0.5, 1717243224000066, NULL, 1717243224000066, 1717243224000066, NULL, 0, '["in:/memories"]', '', 'empty', '{}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'wqphkxdhgxdj', 46, 'session_value', 'default', 'alice', 'sessionalice1', 'session', 1717246825000067, 'session:lgfrfolglhcg', 0.5, 1717243225000067, NULL, 1717243225000067, 1717243225000067, 1717246825000067, 0, '["value_lifetime:session","value_tag:t"]', '', '', '{"tags":["t"],"value":{"v":"About budget \"q\"\r\n \"q\"\r\n"}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'project:apollo', 'opcvxbzqsgwz', 1, 'value', 'default', 'alice', 'projectalice2', 'project', 0, 'project:zxyohdsqaopd', 0.5, 1717243225000068, NULL, 1717243225000068, 1717243225000068, NULL, 0, '["value_lifetime:project","value_tag:t","by:[\"default\", \"alice\"]"]', '', '', '{"tags":["t"],"value":{"v":"About tea \u001b[0m tea"}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'tjwjquhnewdz', 47, 'value', 'default', 'alice', 'longtermalice1', 'longterm', 0, 'longterm:cxkyhwxqamvb', 0.5, 1717243225000069, NULL, 1717243225000069, 1717243225000069, NULL, 0, '["value_lifetime:longterm","value_tag:t"]', '', '', '{"tags":["t"],"value":{"v":"About bees 🐝 \"q\"\r\n 北京"}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'edpwtmwudosk', 48, 'fact', 'default', 'alice', NULL, NULL, 0, '', 0.5, 1717243227000070, NULL, 1717243227000070, 1717243227000070, NULL, 1, '["same:b4bb8a5c8271c4712b7c535e165ea855","category:general"]', 'Walks the dog in the park every morning', '', '{"category":"general"}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'csdxgwqottrx', 49, 'fact', 'default', 'alice', NULL, NULL, 0, '', 0.5, 1717243227000071, NULL, 1717243227000071, 1717243227000071, NULL, 1, '["same:003c40470404580280f2097e655f591d","category:general"]', 'Walks the dog in the park every evening', '', '{"category":"general"}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'aqnvdbpwlsko', 50, 'link', NULL, NULL, 'csdxgwqottrx edpwtmwudosk', NULL, 0, '', 0.911, 1717243227000092, NULL, 1717243227000092, 1717243227000092, NULL, 0, '["from:edpwtmwudosk","from:csdxgwqottrx"]', '', '', '{}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'dqacrwexqzmc', 51, 'link', NULL, NULL, 'oyvwxeffawbc sshcyiztourm', NULL, 0, '', 0.647, 1717243227000092, NULL, 1717243227000092, 1717243227000092, NULL, 0, '["from:oyvwxeffawbc","from:sshcyiztourm"]', '', '', '{}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'dwaljolnxcwb', 52, 'link', NULL, NULL, 'sshcyiztourm vozijkyoxeih', NULL, 0, '', 0.633, 1717243227000092, NULL, 1717243227000092, 1717243227000092, NULL, 0, '["from:vozijkyoxeih","from:sshcyiztourm"]', '', '', '{}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'cssnvaotzwip', 53, 'message', 'default', 'alice', NULL, 'pets', 0, '', 0.5, 1717243227000093, NULL, 1717243227000093, 1717243227000093, NULL, 1, '', 'I keep a parrot called Kiwi.', '', '{"offset":0,"role":"user","utc_offset":19800,"message":{"role":"user","content":null},"plain":true}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'keafyvipbpnc', 54, 'session', 'default', 'alice', 'pets', NULL, 0, '', 0.5, 1717243227000144, NULL, 1717243227000093, 1717243227000144, NULL, 0, '', '', '', '{"title":null,"messages":2,"last_at":"2024-06-01T12:00:27.000144+00:00","next_position":2,"offset":31,"summarised_position":0,"summarised_offset":0,"last_turn":1,"rewritten_before":0,"core":null,"core_ids":[],"memory_calls":[],"offered":[]}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'cowucapidhll', 55, 'extraction', 'default', 'alice', 'pets', NULL, 0, '', 0.5, 1717243227000093, NULL, 1717243227000093, 1717243227000144, NULL, 0, '["from:keafyvipbpnc"]', '', '', '{"lanes":[[[1,2]]],"done":[[0,1]],"outcomes":{"kept":1}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'ghfrisodspcd', 56, 'store_item', 'default', 'alice', 'drinks..morning', 'drinks', 0, '', 0.5, 1717243227000096, NULL, 1717243227000096, 1717243227000096, NULL, 1, '["meta:[\"namespace\", \"drinks\"]"]', 'text: green tea', '', '{"key":"morning","value":{"text":"green tea"},"ttl":null}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'ncttrkmbghhj', 57, 'mem0', 'default', 'alice', 'a98ceb90f0e10e1d458889256c57045851a4e3cc6a5fede828982676c7da1a16', NULL, 0, 'live', 0.5, 1717243227000097, NULL, 1717243227000097, 1717243227000097, NULL, 1, '["mem0:","mem0:ncttrkmbghhj","meta:[\"role\", \"user\"]"]', 'Rows on Sundays', '', '{"ids":{},"metadata":{"role":"user"},"expiration_date":null,"changes":[{"event":"ADD","text":"Rows on Sundays","at":"2024-06-01T12:00:27.000097+00:00"}]}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'project:apollo', 'cdpcrpkvlelg', 2, 'pattern', 'default', 'bob', 'cf5947d2d2465759c077e18cbb7bfb0c', 'report', 0, '', 0.5, 1717243227000098, NULL, 1717243227000098, 1717243227000098, NULL, 1, '["by:[\"default\", \"bob\"]"]', 'Tried for report: cache the totals', '', '{"operation":"report","approach":"cache the totals","insight":null,"input_signature":null,"optimization":false,"file_types":[],"metrics":{},"tally":{"count":1,"total":1.0,"recent":1.0,"weight":1,"gain":1.0,"first":1717243227000098,"last":1717243227000098}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'project:apollo', 'qehqnzluzdvo', 3, 'procedure', 'default', 'bob', '4de49510f03ccfe5af9ba6818b2dfbc5', NULL, 0, '', 0.5, 1717243227000103, NULL, 1717243227000103, 1717243227000103, NULL, 1, '["by:[\"default\", \"bob\"]"]', 'fetch() → sum()', 'Add up the sales', '{"tally":{"count":1,"total":1.0,"recent":1.0,"weight":1,"gain":1.0,"first":1717243227000103,"last":1717243227000103},"steps":[{"tool":"fetch","arguments":[],"repeats":false},{"tool":"sum","arguments":[],"repeats":false}],"private":{"triggers":[{"text":"Add up the sales","source":null}]}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'project:apollo', 'javuucwkxswm', 4, 'pattern_outcome', 'default', 'alice', 'cf5947d2d2465759c077e18cbb7bfb0c', 'report', 0, '', 0.5, 1717243227000108, NULL, 1717243227000108, 1717243227000108, NULL, 0, '["from:cdpcrpkvlelg","by:[\"default\", \"alice\"]"]', '', '', '{"tally":{"count":1,"total":1.0,"recent":1.0,"weight":1,"gain":1.0,"first":1717243227000108,"last":1717243227000108}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'project:apollo', 'qphanzqfgeul', 5, 'procedure_outcome', 'default', 'alice', '4de49510f03ccfe5af9ba6818b2dfbc5', NULL, 0, '', 0.5, 1717243227000114, NULL, 1717243227000114, 1717243227000114, NULL, 0, '["from:qehqnzluzdvo","by:[\"default\", \"alice\"]"]', '', '', '{"tally":{"count":1,"total":1.0,"recent":1.0,"weight":1,"gain":1.0,"first":1717243227000114,"last":1717243227000114}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'tenant:keys', 'wglvnyfsunzf', 1, 'api_key', NULL, NULL, 'f73a5462d890858b37ba6501fea6433591bb557bfba256405018c74a8c072100', 'bob', 0, '', 0.5, 1717243227000119, NULL, 1717243227000119, 1717243227000119, NULL, 0, '', '', '', '{"name":null,"user":"bob","grants":{"read":["agent","global","project","tenant","user"],"write":["agent","project","user"],"moderate":false,"learn_patterns":true,"share_patterns":false},"projects":[],"agents":[],"operator":false}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:bob', 'ezzlfhbpoovg', 1, 'receipt', NULL, NULL, '73bf82e10d32e0d9beef68d4634823c6575eee5bfae662c9af768d8008770ef9', NULL, 0, '', 0.5, 1717243227000121, NULL, 1717243227000121, 1717243227000123, 1717329627000121, 0, '["from:lxniqryyitjn"]', '', '', '{"request":"36ddbc7ff9eddfb3ed180bacaccdf3b674fd8b26865c025271ce2dd98c8337c1","answer":{"id":"lxniqryyitjn","text":"Plays the oboe","key":null,"category":"general","topic":null,"importance":0.5,"pinned":false,"visibility":"user","author":"bob","source":null,"metadata":{},"valid_from":"2024-06-01T12:00:27.000122+00:00","invalidated_at":null,"recorded_at":"2024-06-01T12:00:27.000122+00:00","expires_at":null,"replaces":null,"replaced_by":null}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:bob', 'lxniqryyitjn', 2, 'fact', 'default', 'bob', NULL, NULL, 0, '', 0.5, 1717243227000122, NULL, 1717243227000122, 1717243227000122, NULL, 1, '["same:aca6d2d4ca9bf647b9a0910f0c3dd85a","category:general"]', 'Plays the oboe', '', '{"category":"general"}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'pphrnywdjeyz', 59, 'fact', 'default', 'alice', NULL, NULL, 0, '', 0.5, 1717243227000093, NULL, 1717243227000143, 1717243227000143, NULL, 1, '["same:9417b642d6fa33121e40a6248eadfc16","category:general","from:cssnvaotzwip"]', 'Keeps a parrot called Kiwi', '', '{"category":"general","sources":{"cssnvaotzwip":"I keep a parrot called Kiwi."}}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.records VALUES ('default', 'user:alice', 'mkdbhjaffcht', 88, 'message', 'default', 'alice', NULL, 'pets', 1, '', 0.5, 1717243227000144, NULL, 1717243227000144, 1717243227000144, NULL, 1, '', 'It can say hello.', '', '{"offset":17,"role":"user","utc_offset":19800,"message":{"role":"user","content":null},"plain":true}', DEFAULT, DEFAULT, DEFAULT, DEFAULT);


INSERT INTO wellkept_specimen.removals VALUES ('default', 'user:alice', 13, 14, DEFAULT, DEFAULT);
INSERT INTO wellkept_specimen.removals VALUES ('default', 'user:alice', 43, 45, DEFAULT, DEFAULT);


ALTER TABLE ONLY wellkept_specimen.audiences
    ADD CONSTRAINT audiences_pkey PRIMARY KEY (short_tenant, short_audience);


ALTER TABLE ONLY wellkept_specimen.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (short_tenant, serial, short_audience);


ALTER TABLE ONLY wellkept_specimen.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (short_tenant, short_audience, kind, short_key);


ALTER TABLE ONLY wellkept_specimen.labels
    ADD CONSTRAINT labels_pkey PRIMARY KEY (short_tenant, label, short_audience, id);


ALTER TABLE ONLY wellkept_specimen.meta
    ADD CONSTRAINT meta_pkey PRIMARY KEY (name);


ALTER TABLE ONLY wellkept_specimen.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (name);


ALTER TABLE ONLY wellkept_specimen.mirrors
    ADD CONSTRAINT mirrors_pkey PRIMARY KEY (short_tenant, short_audience);


ALTER TABLE ONLY wellkept_specimen.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (short_tenant, id, short_audience);


ALTER TABLE ONLY wellkept_specimen.removals
    ADD CONSTRAINT removals_pkey PRIMARY KEY (short_tenant, serial, short_audience);


CREATE INDEX entries_by_seq ON wellkept_specimen.entries USING btree (short_tenant, short_audience, seq) WHERE (seq IS NOT NULL);


CREATE INDEX entries_pending ON wellkept_specimen.entries USING btree (short_tenant, short_audience, serial) WHERE (vectors IS NULL);


CREATE INDEX jobs_due ON wellkept_specimen.jobs USING btree (run_at) WHERE (failed = 0);


CREATE INDEX labels_by_audience ON wellkept_specimen.labels USING btree (short_tenant, short_audience) WHERE (audience <> ''::text);


CREATE INDEX records_by_key ON wellkept_specimen.records USING btree (short_tenant, short_audience, kind, short_key, valid_from) WHERE (short_key IS NOT NULL);


CREATE INDEX records_by_kind ON wellkept_specimen.records USING btree (short_tenant, short_audience, kind, serial) WHERE (audience <> ''::text);


CREATE INDEX records_by_parent ON wellkept_specimen.records USING btree (short_tenant, short_audience, kind, short_parent, "position", serial) WHERE (short_parent IS NOT NULL);


CREATE INDEX records_by_state ON wellkept_specimen.records USING btree (short_tenant, short_audience, kind, short_parent, state, "position", serial) WHERE (state <> ''::text);


CREATE INDEX removals_by_seq ON wellkept_specimen.removals USING btree (short_tenant, short_audience, seq) WHERE (seq IS NOT NULL);


