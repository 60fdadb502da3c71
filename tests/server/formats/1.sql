-- A store as the release with format 1 wrote it.
BEGIN TRANSACTION;
CREATE TABLE revisions (
	study TEXT NOT NULL,
	number BIGINT NOT NULL,
	spec JSON NOT NULL,
	fingerprint JSON NOT NULL,
	defaults JSON NOT NULL,
	created_at DOUBLE NOT NULL,
	PRIMARY KEY (study, number),
	FOREIGN KEY(study) REFERENCES studies (name)
);
INSERT INTO "revisions" VALUES('s',1,'{"budget":5,"seed":1,"replicates":1,"require":[],"minimize":["y"],"maximize":[],"map":null,"parameters":{"x":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"sobol"}}','{}','{}',1.79888184028593683247e+09);
CREATE TABLE simscout_format (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT simscout_format_pkc PRIMARY KEY (version_num)
);
INSERT INTO "simscout_format" VALUES('1');
CREATE TABLE studies (
	name TEXT NOT NULL,
	revision BIGINT NOT NULL,
	step BIGINT NOT NULL,
	trusted BIGINT NOT NULL,
	resumes BIGINT NOT NULL,
	memory JSON NOT NULL,
	broken TEXT NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "studies" VALUES('s',1,1,0,0,'{"version":1,"state":{"scramble":5566853812716575581,"next":4,"given":4},"done":"","estimates":{}}','');
CREATE TABLE trials (
	study TEXT NOT NULL,
	id BIGINT NOT NULL,
	revision BIGINT NOT NULL,
	state TEXT NOT NULL,
	origin TEXT NOT NULL,
	reason TEXT NOT NULL,
	log TEXT NOT NULL,
	worker TEXT NOT NULL,
	lease TEXT NOT NULL,
	parameters JSON NOT NULL,
	used JSON NOT NULL,
	metrics JSON NOT NULL,
	losses INTEGER NOT NULL,
	pid INTEGER NOT NULL,
	lease_seconds DOUBLE NOT NULL,
	leased_at DOUBLE,
	finished_at DOUBLE,
	PRIMARY KEY (study, id),
	FOREIGN KEY(study) REFERENCES studies (name)
);
INSERT INTO "trials" VALUES('s',1,1,'measured','sobol','','','host:1','4a49e77e7a774fce91977c82689e4edf','{"x":0.291479448788}','{}','{"y":2.0}',0,29303,30.0,1.79888184249048924449e+09,1.79888184251547718047e+09);
INSERT INTO "trials" VALUES('s',2,1,'failed','sobol','diverged','','host:1','4a49e77e7a774fce91977c82689e4edf','{"x":0.724504555576}','{}','{}',0,29303,30.0,1.79888184249050211904e+09,1.79888184252397847172e+09);
INSERT INTO "trials" VALUES('s',3,1,'measured','sobol','','','host:1','4a49e77e7a774fce91977c82689e4edf','{"x":0.887367184274}','{}','{"mode":"fast","y":1.0}',0,29303,30.0,1.79888184249050545691e+09,1.79888184252841401098e+09);
INSERT INTO "trials" VALUES('s',4,1,'queued','sobol','','','host:1','','{"x":0.065631519072}','{}','{}',0,29303,30.0,1.79888184249050784115e+09,NULL);
COMMIT;
