-- A store as format 2 wrote it: two studies of one case base, each with a result and a lease.
BEGIN TRANSACTION;
CREATE TABLE kept_trials (
	source BIGINT NOT NULL, 
	number BIGINT NOT NULL, 
	trial BIGINT NOT NULL, 
	is_case BOOLEAN NOT NULL, 
	parameters JSON NOT NULL, 
	metrics JSON NOT NULL, 
	PRIMARY KEY (source, number), 
	FOREIGN KEY(source) REFERENCES sources (id) ON DELETE CASCADE
);
INSERT INTO "kept_trials" VALUES(3473183593813545954,1,1,1,'{"x":0.291479448788}','{"y":2.0}');
INSERT INTO "kept_trials" VALUES(889238634774079459,1,1,1,'{"x":0.291479448788}','{"y":2.0}');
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
INSERT INTO "revisions" VALUES('a',1,'{"budget":4,"seed":1,"replicates":1,"cases":"base","require":[],"minimize":["y"],"maximize":[],"map":null,"parameters":{"x":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"sobol"}}','{}','{}',1.79888706484863376616e+09);
INSERT INTO "revisions" VALUES('b',1,'{"budget":4,"seed":1,"replicates":1,"cases":"base","require":[],"minimize":["y"],"maximize":[],"map":null,"parameters":{"x":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"sobol"}}','{}','{}',1.79888706703529977796e+09);
CREATE TABLE simscout_format (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT simscout_format_pkc PRIMARY KEY (version_num)
);
INSERT INTO "simscout_format" VALUES('2');
CREATE TABLE sources (
	id BIGINT NOT NULL, 
	base TEXT, 
	study TEXT NOT NULL, 
	parameters JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "sources" VALUES(3473183593813545954,'base','a','["x"]',1.79888706484849953651e+09);
INSERT INTO "sources" VALUES(889238634774079459,'base','b','["x"]',1.79888706703517937662e+09);
CREATE TABLE studies (
	name TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	step BIGINT NOT NULL, 
	trusted BIGINT NOT NULL, 
	resumes BIGINT NOT NULL, 
	memory JSON NOT NULL, 
	broken TEXT NOT NULL, source BIGINT DEFAULT '0' NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "studies" VALUES('a',1,1,0,0,'{"version":1,"state":{"scramble":5566853812716575581,"next":2,"given":2},"done":"","estimates":{}}','',3473183593813545954);
INSERT INTO "studies" VALUES('b',1,1,0,0,'{"version":1,"state":{"scramble":5566853812716575581,"next":2,"given":2},"done":"","estimates":{}}','',889238634774079459);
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
INSERT INTO "trials" VALUES('a',1,1,'measured','sobol','','','w','old-a','{"x":0.291479448788}','{}','{"y":2.0}',0,0,30.0,1798887066.97424,1.79888706699325251576e+09);
INSERT INTO "trials" VALUES('a',2,1,'running','sobol','','','w','old-a','{"x":0.724504555576}','{}','{}',0,0,30.0,1.79888706697425246241e+09,NULL);
INSERT INTO "trials" VALUES('b',1,1,'measured','sobol','','','w','old-b','{"x":0.291479448788}','{}','{"y":2.0}',0,0,30.0,1.79888706707847189896e+09,1.7988870671277806759e+09);
INSERT INTO "trials" VALUES('b',2,1,'running','sobol','','','w','old-b','{"x":0.724504555576}','{}','{}',0,0,30.0,1.79888706707848715785e+09,NULL);
CREATE TABLE views (
	study TEXT NOT NULL, 
	source BIGINT NOT NULL, 
	last BIGINT NOT NULL, 
	PRIMARY KEY (study, source), 
	FOREIGN KEY(study) REFERENCES studies (name), 
	FOREIGN KEY(source) REFERENCES sources (id)
);
INSERT INTO "views" VALUES('b',3473183593813545954,1);
CREATE INDEX ix_sources_base ON sources (base);
CREATE INDEX ix_kept_trials_by_kind ON kept_trials (source, is_case, number);
CREATE INDEX ix_views_source ON views (source);
COMMIT;
