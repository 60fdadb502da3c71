BEGIN TRANSACTION;
CREATE TABLE events (
	id INTEGER NOT NULL, 
	time DOUBLE NOT NULL, 
	token TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	name TEXT NOT NULL, 
	action TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "events" VALUES(1,1.79913712670202541356e+09,'(the server''s own)','','study','single runs','created','');
INSERT INTO "events" VALUES(2,1.79913712964676260949e+09,'(the server''s own)','alice','token','alicealice','created','role user');
INSERT INTO "events" VALUES(3,1.79913712965452814098e+09,'(the server''s own)','bob','token','bobbob','created','role user');
INSERT INTO "events" VALUES(4,1.79913712966324567795e+09,'(the server''s own)','alice','user','alice','limited','max_studies 5');
INSERT INTO "events" VALUES(5,1.79913712967123532292e+09,'(the server''s own)','alice','study','aliceown','created','');
INSERT INTO "events" VALUES(6,1.79913712972614789004e+09,'(the server''s own)','alice','study','aliceown','shared','with bob, role worker');
INSERT INTO "events" VALUES(7,1799137129.74752,'(the server''s own)','','study','earlier','created','');
INSERT INTO "events" VALUES(8,1.79913712987641692163e+09,'(the server''s own)','','study','earlier','deleted','');
INSERT INTO "events" VALUES(9,1.79913712989701962468e+09,'(the server''s own)','','study','auto','created','');
INSERT INTO "events" VALUES(10,1.79913714533259034159e+09,'(the server''s own)','','study','nsga2','created','');
INSERT INTO "events" VALUES(11,1.79913714570093870165e+09,'(the server''s own)','','study','dispatch','created','');
INSERT INTO "events" VALUES(12,1.79913714768002271655e+09,'(the server''s own)','','study','cigar','created','');
INSERT INTO "events" VALUES(13,1.79913714785261130333e+09,'(the server''s own)','','study','rrcf','created','');
INSERT INTO "events" VALUES(14,1.799137148020614624e+09,'(the server''s own)','','study','map','created','');
INSERT INTO "events" VALUES(15,1.79913715115434765814e+09,'(the server''s own)','','study','stopped','created','');
INSERT INTO "events" VALUES(16,1.79913715117846465113e+09,'(the server''s own)','','study','stopped','stopped','');
INSERT INTO "events" VALUES(17,1.7991371511866559983e+09,'(the server''s own)','','study','broken','created','');
INSERT INTO "events" VALUES(18,1.79913715122090387341e+09,'(the server''s own)','','token','viewer','created','role read-only');
INSERT INTO "events" VALUES(19,1.79913715122851610188e+09,'(the server''s own)','','token','cluster','created','role worker');
INSERT INTO "events" VALUES(20,1.79913715124277329444e+09,'(the server''s own)','','study','every kind µ','created','');
INSERT INTO "events" VALUES(21,1.79913715129182672503e+09,'(the server''s own)','','study','every kind µ','withdrew','1 trial: 4');
INSERT INTO "events" VALUES(22,1.79913715136095905301e+09,'(the server''s own)','','study','every kind µ','imported','trials 6 to 7');
INSERT INTO "events" VALUES(23,1.79913715137645125385e+09,'(the server''s own)','','study','every kind µ','revised','require: ["gain >= 1","w / l <= 1000"] -> ["gain >= 1.5"]');
INSERT INTO "events" VALUES(24,1.79913715142329072951e+09,'(the server''s own)','','study','every kind µ','queued','trial 9');
INSERT INTO "events" VALUES(25,1.79913715142847251897e+09,'(the server''s own)','','study','every kind µ','capped','to 3');
INSERT INTO "events" VALUES(26,1.79913715143564963347e+09,'(the server''s own)','','study','every kind µ','paused','');
CREATE TABLE file_chunks (
	file BIGINT NOT NULL, 
	number INTEGER NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (file, number), 
	FOREIGN KEY(file) REFERENCES files (id)
);
INSERT INTO "file_chunks" VALUES(252160782002130827,0,X'6761696E0A302E353234363633303037383138333939390A');
INSERT INTO "file_chunks" VALUES(82446751022508395,0,X'6761696E0A302E353234363633303037383138333939390A');
INSERT INTO "file_chunks" VALUES(576179257767150631,0,X'6761696E0A302E34373231393637303730333635353939370A');
INSERT INTO "file_chunks" VALUES(68056543312779739,0,X'6761696E0A302E34373231393637303730333635353939370A');
CREATE TABLE files (
	id BIGINT NOT NULL, 
	study TEXT, 
	trial BIGINT NOT NULL, 
	run BIGINT NOT NULL, 
	size BIGINT NOT NULL, 
	lease TEXT NOT NULL, 
	name TEXT NOT NULL, 
	sha256 TEXT NOT NULL, 
	chunks INTEGER NOT NULL, 
	stored_chunks INTEGER NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(study) REFERENCES studies (name)
);
INSERT INTO "files" VALUES(252160782002130827,'single runs',1,2001000001,24,'a87d8da7aaa444e09502c6e52ee9d3a2','ac.csv','df1b2c721fb4c0235a36ef493273142cfbefaae8ce6b92cc2030d1e1f5e5720f',1,1);
INSERT INTO "files" VALUES(82446751022508395,'single runs',1,2001000002,24,'5d889c9e397842c19ae0476d599c1ee4','ac.csv','df1b2c721fb4c0235a36ef493273142cfbefaae8ce6b92cc2030d1e1f5e5720f',1,1);
INSERT INTO "files" VALUES(576179257767150631,'single runs',1,2001000003,25,'f5fe2c8d34e54e88abf272828c532147','ac.csv','40ffca8edfa7ccd752696bddf3a0877c6758fe78e37f8450cffca1b0ffd06982',1,1);
INSERT INTO "files" VALUES(68056543312779739,'single runs',1,2001000004,25,'e5ae6ac2e3b04ef3aab448f1bd4e6769','ac.csv','40ffca8edfa7ccd752696bddf3a0877c6758fe78e37f8450cffca1b0ffd06982',1,1);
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
INSERT INTO "kept_trials" VALUES(3986317698396848583,1,1,1,'{"a":0.291479448788,"b":0.729234985076}','{"y":0.00035154595346095015,"z":1.020714433864}');
INSERT INTO "kept_trials" VALUES(3986317698396848583,2,2,0,'{"a":0.677016030066,"b":0.439602952451}','{"y":0.1428029764083961,"z":1.116618982517}');
INSERT INTO "kept_trials" VALUES(3986317698396848583,3,3,0,'{"a":0.851414868608,"b":0.896006738767}','{"y":0.31173561986364107,"z":1.747421607375}');
INSERT INTO "kept_trials" VALUES(3986317698396848583,4,4,0,'{"a":0.243055025116,"b":0.184666153975}','{"y":0.032999740429997336,"z":0.427721179091}');
INSERT INTO "kept_trials" VALUES(3986317698396848583,5,5,0,'{"a":0.013346774504,"b":0.780799149536}','{"y":0.08323859876712213,"z":0.7941459240400001}');
INSERT INTO "kept_trials" VALUES(3986317698396848583,6,6,0,'{"a":0.893130792305,"b":0.053779993206}','{"y":0.4408206160370041,"z":0.946910785511}');
INSERT INTO "kept_trials" VALUES(3865597337636512066,1,1,1,'{"a":0.291480095251,"b":0.729235616937}','{"y":0.0003515403928168019,"z":1.020715712188}');
INSERT INTO "kept_trials" VALUES(3865597337636512066,2,2,0,'{"a":0.355973177569,"b":0.902033219515}','{"y":0.011454826768293017,"z":1.258006397084}');
INSERT INTO "kept_trials" VALUES(3865597337636512066,3,3,0,'{"a":0.339680515035,"b":0.613864456722}','{"y":0.0015745802231861793,"z":0.9535449717569999}');
INSERT INTO "kept_trials" VALUES(3865597337636512066,4,4,1,'{"a":0.296920858394,"b":0.653520093468}','{"y":0.000017685902708952928,"z":0.9504409518620001}');
INSERT INTO "kept_trials" VALUES(3865597337636512066,5,5,0,'{"a":0.305926823387,"b":0.679656080086}','{"y":0.00007538741646031589,"z":0.9855829034729999}');
INSERT INTO "kept_trials" VALUES(3865597337636512066,6,6,0,'{"a":0.299087901064,"b":0.6665432881}','{"y":0.000020439189866046173,"z":0.9656311891639999}');
INSERT INTO "kept_trials" VALUES(3865597337636512066,7,7,0,'{"a":0.299835859534,"b":0.665075127103}','{"y":0.000017960237402970862,"z":0.964910986637}');
INSERT INTO "kept_trials" VALUES(3865597337636512066,8,8,0,'{"a":0.298715595923,"b":0.667683404619}','{"y":0.00002263565119051185,"z":0.966399000542}');
INSERT INTO "kept_trials" VALUES(3865597337636512066,9,9,1,'{"a":0.303607627994,"b":0.63880522474}','{"y":0.00001528255031394404,"z":0.942412852734}');
INSERT INTO "kept_trials" VALUES(3865597337636512066,10,10,1,'{"a":0.300460190957,"b":0.644986580274}','{"y":4.3075114144245235e-6,"z":0.945446771231}');
INSERT INTO "kept_trials" VALUES(3865597337636512066,11,11,0,'{"a":0.304073555035,"b":0.506630560723}','{"y":0.0000925947974455782,"z":0.8107041157579999}');
INSERT INTO "kept_trials" VALUES(3865597337636512066,12,12,1,'{"a":0.300247158516,"b":0.561219654626}','{"y":2.3228482227032883e-6,"z":0.861466813142}');
INSERT INTO "kept_trials" VALUES(4452348543944627074,1,1,1,'{"a":0.300247158516,"b":0.561219654626}','{"y":2.3228482227032883e-6,"z":0.861466813142}');
INSERT INTO "kept_trials" VALUES(4452348543944627074,2,2,0,'{"a":0.183586360399,"b":0.460832206799}','{"y":0.013927242307058961,"z":0.6444185671980001}');
INSERT INTO "kept_trials" VALUES(4452348543944627074,3,3,0,'{"a":0.878347550937,"b":0.027642358575}','{"y":0.441803240025983,"z":0.905989909512}');
INSERT INTO "kept_trials" VALUES(4452348543944627074,4,4,0,'{"a":0.8361354456,"b":0.207281963775}','{"y":0.3112273242056693,"z":1.043417409375}');
INSERT INTO "kept_trials" VALUES(4452348543944627074,5,5,0,'{"a":0.909892627086,"b":0.507356034549}','{"y":0.3720426828206777,"z":1.417248661635}');
INSERT INTO "kept_trials" VALUES(4452348543944627074,6,6,0,'{"a":0.83460798057,"b":0.550764112551}','{"y":0.28581156950199055,"z":1.385372093121}');
INSERT INTO "kept_trials" VALUES(4452348543944627074,7,7,0,'{"a":0.180279177167,"b":0.184654127012}','{"y":0.04409353257032579,"z":0.36493330417900005}');
INSERT INTO "kept_trials" VALUES(4452348543944627074,8,8,0,'{"a":0.183586360399,"b":0.511565327943}','{"y":0.013613298696338708,"z":0.695151688342}');
INSERT INTO "kept_trials" VALUES(4452348543944627074,9,9,0,'{"a":0.300460190957,"b":0.644986580274}','{"y":4.3075114144245235e-6,"z":0.945446771231}');
INSERT INTO "kept_trials" VALUES(4452348543944627074,10,10,0,'{"a":0.212325805582,"b":0.544077211646}','{"y":0.007696544736514675,"z":0.756403017228}');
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
INSERT INTO "revisions" VALUES('single runs',1,'{"budget":3,"seed":1,"replicates":1,"require":["gain >= 0.1"],"minimize":[],"maximize":["slew"],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"corner_axes":{"vdd":[1.8,1.62],"temp":[27,125]},"benches":{"ac":{},"tran":{"cost":20.0,"only_if":"gain >= 0.1"}},"metrics":{},"method":{"name":"sobol"}}','{}','{}',1.79913712670196223263e+09);
INSERT INTO "revisions" VALUES('aliceown',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"random"}}','{}','{}',1.79913712967118287087e+09);
INSERT INTO "revisions" VALUES('auto',1,'{"budget":100,"seed":1,"replicates":1,"cases":"bowls","require":["z >= 0.4"],"minimize":["y"],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"auto"}}','{}','{}',1.79913712989697551726e+09);
INSERT INTO "revisions" VALUES('nsga2',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":["y"],"maximize":["z"],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"nsga2","population":4}}','{}','{}',1.79913714533253931999e+09);
INSERT INTO "revisions" VALUES('dispatch',1,'{"budget":100,"seed":1,"replicates":1,"require":["y <= 1e-9","z >= 0.4"],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"dispatch"}}','{}','{}',1.7991371457008903026e+09);
INSERT INTO "revisions" VALUES('cigar',1,'{"budget":100,"seed":1,"replicates":1,"cases":"bowls","require":[],"minimize":["y"],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"cigar","population":4}}','{}','{}',1.79913714767997336392e+09);
INSERT INTO "revisions" VALUES('rrcf',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"rrcf","warm_up":4,"batch":3}}','{}','{}',1.79913714785256624228e+09);
INSERT INTO "revisions" VALUES('map',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":"z >= 0.9","parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"auto"}}','{}','{}',1.79913714802056503294e+09);
INSERT INTO "revisions" VALUES('stopped',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"random"}}','{}','{}',1.79913715115430116655e+09);
INSERT INTO "revisions" VALUES('broken',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"lhs"}}','{}','{}',1.79913715118661236757e+09);
INSERT INTO "revisions" VALUES('every kind µ',1,'{"budget":20,"seed":1,"replicates":2,"require":["gain >= 1","w / l <= 1000"],"minimize":["area"],"maximize":[],"map":null,"parameters":{"w":{"low":1e-6,"high":0.0002,"log":true},"l":{"low":2e-7,"high":2e-6,"step":2e-7,"start":1e-6},"fingers":{"low":1,"high":16,"step":1},"load":{"values":[600,1200.0]},"flavour":{"categories":["lvt","hvt"]},"trim":{"bits":4},"filter":{"network":{"nodes":4,"max_parts":3,"fixed":["in","0"],"parts":{"C":{"low":1.0,"high":9.0,"terminals":2},"R":{"values":[10,600],"terminals":2}},"seeds":[]}}},"corners":{"cold":{"vdd":1.98},"hot":{"vdd":1.62}},"metrics":{"area":"w * l * fingers"},"method":{"name":"sobol"}}','{"solver":"2.1"}','{"fingers":4}',1.79913715124272680285e+09);
INSERT INTO "revisions" VALUES('every kind µ',2,'{"budget":20,"seed":1,"replicates":2,"require":["gain >= 1.5"],"minimize":["area"],"maximize":[],"map":null,"parameters":{"w":{"low":1e-6,"high":0.0002,"log":true},"l":{"low":2e-7,"high":2e-6,"step":2e-7,"start":1e-6},"fingers":{"low":1,"high":16,"step":1},"load":{"values":[600,1200.0]},"flavour":{"categories":["lvt","hvt"]},"trim":{"bits":4},"filter":{"network":{"nodes":4,"max_parts":3,"fixed":["in","0"],"parts":{"C":{"low":1.0,"high":9.0,"terminals":2},"R":{"values":[10,600],"terminals":2}},"seeds":[]}}},"corners":{"cold":{"vdd":1.98},"hot":{"vdd":1.62}},"metrics":{"area":"w * l * fingers"},"method":{"name":"sobol"}}','{"solver":"2.1"}','{"fingers":4}',1.79913715137635636326e+09);
CREATE TABLE runs (
	study TEXT NOT NULL, 
	id BIGINT NOT NULL, 
	bench TEXT NOT NULL, 
	corner TEXT NOT NULL, 
	fidelity TEXT NOT NULL, 
	replicate INTEGER NOT NULL, 
	losses INTEGER NOT NULL, 
	pid INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	log TEXT NOT NULL, 
	worker TEXT NOT NULL, 
	lease TEXT NOT NULL, 
	host TEXT NOT NULL, 
	holders TEXT NOT NULL, 
	used JSON NOT NULL, 
	metrics JSON NOT NULL, 
	sample JSON NOT NULL, 
	lease_seconds DOUBLE NOT NULL, 
	leased_at DOUBLE, 
	finished_at DOUBLE, 
	version BIGINT NOT NULL, 
	PRIMARY KEY (study, id), 
	FOREIGN KEY(study) REFERENCES studies (name)
);
INSERT INTO "runs" VALUES('single runs',2001000001,'ac','vdd1_temp1','',1,0,8898,'measured','','','lab:8898','a87d8da7aaa444e09502c6e52ee9d3a2','lab','2cc4f0fc ','{}','{"gain":0.5246630078183999}','null',30.0,1.79913712906352233882e+09,1.79913712910633707044e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000002,'ac','vdd1_temp2','',1,0,8898,'measured','','','lab:8898','5d889c9e397842c19ae0476d599c1ee4','lab','b6bae620 ','{}','{"gain":0.5246630078183999}','null',30.0,1.79913712921794986723e+09,1.79913712923092436795e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000003,'ac','vdd2_temp1','',1,0,8898,'measured','','','lab:8898','f5fe2c8d34e54e88abf272828c532147','lab','db252e64 ','{}','{"gain":0.47219670703655997}','null',30.0,1.79913712926569914823e+09,1.79913712927850985524e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000004,'ac','vdd2_temp2','',1,0,8898,'measured','','','lab:8898','e5ae6ac2e3b04ef3aab448f1bd4e6769','lab','f2fa1b18 ','{}','{"gain":0.47219670703655997}','null',30.0,1.79913712931100034709e+09,1.79913712932411670687e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000005,'tran','vdd1_temp1','',1,0,8898,'measured','','','lab:8898','a9e949da8ef44363810881082184e9ea','lab','47490705 ','{}','{"slew":1.3126229731368002}','null',30.0,1.79913712935857772823e+09,1.79913712937057662013e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000006,'tran','vdd1_temp2','',1,0,8898,'measured','','','lab:8898','1e61dcab00b1487c9b6e3e97239cbe2f','lab','a6eef85b ','{}','{"slew":1.3126229731368002}','null',30.0,1.79913712938718056678e+09,1.79913712939866971972e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000007,'tran','vdd2_temp1','',1,0,8898,'measured','','','lab:8898','20b65caf874e49ae8044faf31e970a34','lab','eb16eb2b ','{}','{"slew":1.18136067582312}','null',30.0,1.79913712941049814221e+09,1.79913712942228484151e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000008,'tran','vdd2_temp2','',1,0,8898,'measured','','','lab:8898','471dfd9fdd6e455fb5ca95057e28195c','lab','d0d26e82 ','{}','{"slew":1.18136067582312}','null',30.0,1.79913712943835520747e+09,1.79913712944119310371e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000001,'ac','vdd1_temp1','',1,0,8898,'measured','','','lab:8898','b0831dc2f6b143c6815df8c33a9a4151','lab','3769f031 ','{}','{"gain":1.2186288541188}','null',30.0,1.79913712945540904997e+09,1.79913712947401499748e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000002,'ac','vdd1_temp2','',1,0,8898,'measured','','','lab:8898','ce6b116a53c741609ab122ad22867c88','lab','f96d4cf4 ','{}','{"gain":1.2186288541188}','null',30.0,1.79913712949076914785e+09,1.79913712949971270563e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000003,'ac','vdd2_temp1','',1,0,8898,'measured','','','lab:8898','4d7c6375de0e4d81932a3d50fba4521b','lab','32e68dd2 ','{}','{"gain":1.09676596870692}','null',30.0,1.7991371295247371196e+09,1.79913712953355598451e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000004,'ac','vdd2_temp2','',1,0,8898,'measured','','','lab:8898','daecb55cfd6a48e189d5d0d8361f1438','lab','d17c11cd ','{}','{"gain":1.09676596870692}','null',30.0,1.7991371295416116714e+09,1.79913712954979538921e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000005,'tran','vdd1_temp1','',1,0,8898,'measured','','','lab:8898','fce810d1c6dd48eea91162db1b6fa463','lab','c6881d33 ','{}','{"slew":0.7912853144118001}','null',30.0,1.79913712955765461918e+09,1.79913712956392598152e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000006,'tran','vdd1_temp2','',1,0,8898,'measured','','','lab:8898','695ce213bf344927a975c560e82e5b35','lab','4e74b5cc ','{}','{"slew":0.7912853144118001}','null',30.0,1.79913712957043743132e+09,1.79913712958292055133e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000007,'tran','vdd2_temp1','',1,0,8898,'measured','','','lab:8898','8c1ad85b48e646289c0b71531dedd2f3','lab','6c49267f ','{}','{"slew":0.71215678297062}','null',30.0,1.79913712958830499652e+09,1.79913712959490036964e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000008,'tran','vdd2_temp2','',1,0,8898,'measured','','','lab:8898','6e46c80c446d44c896336416aaaa22ad','lab','f13292bd ','{}','{"slew":0.71215678297062}','null',30.0,1.79913712960216951369e+09,1799137129.60433,0);
INSERT INTO "runs" VALUES('single runs',2003000001,'ac','vdd2_temp1','',1,0,8898,'measured','','','lab:8898','2a14950f6d344b94b9373f5d6322041f','lab','adc07d5c ','{}','{"gain":0.47219670703655997}','null',30.0,1.7991371296087944507e+09,1.79913712961801838872e+09,0);
INSERT INTO "runs" VALUES('single runs',2003000002,'tran','vdd1_temp1','',1,0,8898,'measured','','','lab:8898','61ecea6497ad4f0aaf628881523cfdde','lab','005bf321 ','{}','{"slew":1.3126229731368002}','null',30.0,1799137129.62168,1.7991371296271359921e+09,0);
CREATE TABLE shares (
	subject TEXT NOT NULL, 
	name TEXT NOT NULL, 
	grantee TEXT NOT NULL, 
	role TEXT NOT NULL, 
	PRIMARY KEY (subject, name, grantee)
);
INSERT INTO "shares" VALUES('study','aliceown','bob','worker');
CREATE TABLE simscout_format (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "simscout_format" VALUES('4');
CREATE TABLE sources (
	id BIGINT NOT NULL, 
	base TEXT, 
	study TEXT NOT NULL, 
	parameters JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "sources" VALUES(3986317698396848583,'bowls','earlier','["a","b"]',1.79913712974746084214e+09);
INSERT INTO "sources" VALUES(3865597337636512066,'bowls','auto','["a","b"]',1.79913712989697217948e+09);
INSERT INTO "sources" VALUES(4452348543944627074,'bowls','cigar','["a","b"]',1799137147.67997);
CREATE TABLE studies (
	name TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	step BIGINT NOT NULL, 
	trusted BIGINT NOT NULL, 
	resumes BIGINT NOT NULL, 
	memory JSON NOT NULL, 
	broken TEXT NOT NULL, 
	source BIGINT DEFAULT '0' NOT NULL, 
	cap BIGINT DEFAULT '0' NOT NULL, 
	version BIGINT DEFAULT '0' NOT NULL, 
	epoch BIGINT DEFAULT '0' NOT NULL, 
	halt TEXT DEFAULT '' NOT NULL, 
	claimed_until DOUBLE DEFAULT '0' NOT NULL, 
	units JSON DEFAULT '{}' NOT NULL, 
	dependencies JSON DEFAULT '{}' NOT NULL, 
	outage JSON DEFAULT '{}' NOT NULL, 
	members JSON DEFAULT '[]' NOT NULL, 
	reporters JSON DEFAULT '{}' NOT NULL, 
	added_corners JSON DEFAULT '{}' NOT NULL, 
	verifications BIGINT DEFAULT '0' NOT NULL, 
	file_bytes BIGINT DEFAULT '0' NOT NULL, 
	result_bytes BIGINT DEFAULT '0' NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "studies" VALUES('single runs',1,2,0,0,'{"version":1,"state":{"scramble":5566853812716575581,"next":2,"given":2},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,4263750532156553159,'',0.0,'{}','{}','{}','["(the server''s own)"]','{"ac":["gain"],"tran":["slew"]}','{}',0,98,0);
INSERT INTO "studies" VALUES('aliceown',1,2,0,0,'{"version":1,"state":{},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,3439644983965340098,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0,660);
INSERT INTO "studies" VALUES('auto',1,15,0,0,'{"version":2,"state":{"stage":1,"inner":{"course":{"first":0,"anchor":[]},"settings":{"shape":[2,10],"data":"+WTNFySB9r+LdXSFhBEHQMXM3d7CSfY/5mPdpX8+3r9pHANeieS7v7zOj6z1k+I/AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAqlQ144DDI0DpTTDynxP1v6fmaQZ0FdA/DOPP5WOG1T8ef1F9sS7qv08rLPUCsNc/su6VFsXuzD8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABjFpONKtHbvw=="}},"heavy":true},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',3865597337636512066,0,0,377153723317060395,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0,0);
INSERT INTO "studies" VALUES('nsga2',1,10,0,0,'{"version":1,"state":{"seeded":0,"members":[1,7,5,4],"pool":5566853812716575581,"sobol":{"scramble":6339952284426628296,"next":4,"given":4},"stalled":0,"bookmark":{"rows":8,"pending":[]}},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,4042379391376815855,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0,0);
INSERT INTO "studies" VALUES('dispatch',1,19,0,0,'{"version":1,"state":{"stage":1,"inner":{"search":{"centre":14,"radius":0.32955000000000007,"bookmark":{"rows":15,"pending":[]},"has_moved":true},"sampled":0,"scramble":6231979837286869155},"heavy":true},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,4477480513253042822,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0,0);
INSERT INTO "studies" VALUES('cigar',1,10,0,0,'{"version":1,"state":{"generation":2,"members":[0,7,1,6],"seeded":0,"due":0,"injected":[8],"used":[4,5],"bookmark":{"rows":8,"pending":[]}},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',4452348543944627074,0,0,1658830640407617944,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0,0);
INSERT INTO "studies" VALUES('rrcf',1,8,0,0,'{"version":1,"state":{"kept":[1,2,5,3,6,0,4],"seen":7,"waiting":{"shape":[2,2],"data":"VZV4xAUS7z9AuKTS1HGRP/inpnt2d8Q/aBG55ASR4T8="}},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,916541706425172108,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0,0);
INSERT INTO "studies" VALUES('map',1,16,0,0,'{"version":2,"state":{"stage":2,"inner":{"classes":["True","False"],"warm":{"0 against [1]: settings":{"shape":[7],"data":"Mhweafh/1j4GSPON2WSuvxx+szzVRX4/x5bG1N8jlb/HlsbU3yOVP/TCar2jT9E/r0zqJ7M1zT8="},"0 against [1]: sites":{"shape":[3,13],"data":"AAAAAAAAAAAAAAAAAADwPwAAAAAAAABAAAAAAAAACEAAAAAAAAAQQAAAAAAAABRAAAAAAAAAGEAAAAAAAAAcQAAAAAAAACBAAAAAAAAAIkAAAAAAAAAkQAAAAAAAACZAAAAAAAAAKEDmFIDngPLeP2eWJlvSR9k/0m+Bg4oC9j+R0d5PU/ryvyekjwkWqOU/tH18UNACz79Du2sZ8w73P4OK9FzTM/S/KWfoRwugzb+RdW7OQQvSP6uEjBRUPNy/iCJaysMbzr8PE9E7VRTGPwWNdKH1C7g/AE78CBe4sD/+VAvyUsQAQGnqb1UUMgVArFRX4ixz1D+bGnVQC++XP8mGo+QmGgtAYHOR0U4KBUAIUbbv2bWSP6mzLPQfPpw/tUc3Zo8Sxj/Ue0xNlLGRP1V3vF5BuIQ/"},"limit 0":{"shape":[7],"data":"sIagRUZTk7/m3dSuYVfcP6+If0n3YL8/4qS9V1qMtr/jpL1XWoy2P3u7WPke29E/9msS5dFzxL8="}}},"heavy":true},"done":"","estimates":{"error":0.048349870212648687,"boundary_error":0.0016256243650668578},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,3942977775937777290,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0,0);
INSERT INTO "studies" VALUES('stopped',1,0,0,0,'{}','',0,0,0,3387946543670603622,'stopped',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0,0);
INSERT INTO "studies" VALUES('broken',1,1,0,0,'{"version":1,"state":{"seed":5566853812716575581,"size":100,"next":1},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','no such program',0,0,0,2391132556182535871,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0,0);
INSERT INTO "studies" VALUES('every kind µ',2,3,7,0,'{"version":1,"state":{"scramble":8101326239948081406,"next":1,"given":1},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,3,0,4587406253343365484,'paused',0.0,'{}','{}','{"hosts":{"lab":{"suspects":[[3,1799137151.2873604]],"bad_in_a_row":1}},"bad_in_a_row":1}','["(the server''s own)"]','{}','{}',0,0,0);
CREATE TABLE tokens (
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	expires_at DOUBLE DEFAULT '0' NOT NULL, 
	PRIMARY KEY (name), 
	UNIQUE (digest)
);
INSERT INTO "tokens" VALUES('alicealice','user','a835b7c3f35bc86ff7805b9b802ec850ade63343f62181c8a3aff327c6e1bc93',1.79913712964570140836e+09,0.0);
INSERT INTO "tokens" VALUES('bobbob','user','afaf76da0eb764754faab931a4930ad4164c8f764ffaa14d6a28d279d2b7a997',1799137129.65426,4000000000.0);
INSERT INTO "tokens" VALUES('viewer','read-only','ef15479e66afe0ae86f68af368e3640e12577e53e7c6f92964f45773e30b7514',1.7991371512206764221e+09,0.0);
INSERT INTO "tokens" VALUES('cluster','worker','509ed3f1bf76d25cf8f74c207765a70a701d5c691d9f895e77e9e56147ceffab',1.79913715122832655905e+09,0.0);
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
	host TEXT DEFAULT '' NOT NULL, 
	holders TEXT DEFAULT '' NOT NULL, 
	version BIGINT DEFAULT '0' NOT NULL, 
	repeats BIGINT DEFAULT '0' NOT NULL, 
	run_count BIGINT DEFAULT '0' NOT NULL, 
	planned_samples BIGINT DEFAULT '0' NOT NULL, 
	test_number BIGINT DEFAULT '0' NOT NULL, 
	is_split BOOLEAN DEFAULT 0 NOT NULL, 
	is_vouched BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (study, id), 
	FOREIGN KEY(study) REFERENCES studies (name)
);
INSERT INTO "trials" VALUES('single runs',1,1,'measured','sobol','','','','','{"a":0.291479448788,"b":0.729234985076}','{}','{}',0,0,0.0,NULL,NULL,'','',0,0,8,0,0,1,0);
INSERT INTO "trials" VALUES('single runs',2,1,'measured','sobol','','','','','{"a":0.677016030066,"b":0.439602952451}','{}','{}',0,0,0.0,NULL,NULL,'','',0,0,8,0,0,1,0);
INSERT INTO "trials" VALUES('single runs',3,1,'measured','repeat','','','','','{"a":0.291479448788,"b":0.729234985076}','{}','{}',0,0,0.0,NULL,NULL,'','',0,1,2,0,0,1,0);
INSERT INTO "trials" VALUES('aliceown',1,1,'measured','random','','','lab:8898','16e9e3c292bf48419e02d47d6396d28a','{"a":0.603559499766,"b":0.687379004023}','{}','{"y":0.09220666450274598,"z":1.290938503789}',0,8898,30.0,1.79913712969455385215e+09,1.79913712970502829551e+09,'lab','2e466bd4 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('aliceown',2,1,'measured','random','','','lab:8898','6835246ba7534602a9590ab4860487e2','{"a":0.183586360399,"b":0.460832206799}','{}','{"y":0.013927242307058961,"z":0.6444185671980001}',0,8898,30.0,1.79913712971452903746e+09,1.79913712972269487378e+09,'lab','bf97a7bb ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',1,1,'measured','optimizer','','','lab:8898','7d68768f1a944d45b18f6041a83f0ed6','{"a":0.291480095251,"b":0.729235616937}','{}','{"y":0.0003515403928168019,"z":1.020715712188}',0,8898,30.0,1.799137144176769495e+09,1.79913714418720364568e+09,'lab','7fd3e3d7 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',2,1,'measured','optimizer','','','lab:8898','ac10d20e95c54c68ae6471620acf0ec2','{"a":0.355973177569,"b":0.902033219515}','{}','{"y":0.011454826768293017,"z":1.258006397084}',0,8898,30.0,1.7991371443085870743e+09,1.79913714432167792323e+09,'lab','7b0f6a5d ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',3,1,'measured','optimizer','','','lab:8898','1ea748b9aed141bebdb49b87d69a2a8a','{"a":0.339680515035,"b":0.613864456722}','{}','{"y":0.0015745802231861793,"z":0.9535449717569999}',0,8898,30.0,1.79913714442301154138e+09,1.79913714442714285854e+09,'lab','408e0ca9 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',4,1,'measured','optimizer','','','lab:8898','783ec1db64ab4038a3648b1b3cf64291','{"a":0.296920858394,"b":0.653520093468}','{}','{"y":0.000017685902708952928,"z":0.9504409518620001}',0,8898,30.0,1.79913714450809669492e+09,1.79913714451245951653e+09,'lab','2618a817 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',5,1,'measured','optimizer','','','lab:8898','4fa124dd4d77467886123b371120d18c','{"a":0.305926823387,"b":0.679656080086}','{}','{"y":0.00007538741646031589,"z":0.9855829034729999}',0,8898,30.0,1.79913714459430813786e+09,1.79913714460285329823e+09,'lab','86c562dd ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',6,1,'measured','optimizer','','','lab:8898','7f4e2ae371174b6691fb4eb0ca0926f8','{"a":0.299087901064,"b":0.6665432881}','{}','{"y":0.000020439189866046173,"z":0.9656311891639999}',0,8898,30.0,1.79913714469997954373e+09,1.79913714470782661438e+09,'lab','8ed5eff5 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',7,1,'measured','optimizer','','','lab:8898','b09225258cf7405b9d56c07512954a9a','{"a":0.299835859534,"b":0.665075127103}','{}','{"y":0.000017960237402970862,"z":0.964910986637}',0,8898,30.0,1.79913714479084706305e+09,1.79913714480158734316e+09,'lab','1c15f93d ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',8,1,'measured','optimizer','','','lab:8898','d85a4a4b489b464389f2c9ad1ecc5719','{"a":0.298715595923,"b":0.667683404619}','{}','{"y":0.00002263565119051185,"z":0.966399000542}',0,8898,30.0,1.79913714488389897341e+09,1.79913714488985466955e+09,'lab','a338c03a ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',9,1,'measured','optimizer','','','lab:8898','c2e2352e97cd4275acfb9c0de507fdcc','{"a":0.303607627994,"b":0.63880522474}','{}','{"y":0.00001528255031394404,"z":0.942412852734}',0,8898,30.0,1.7991371449683275222e+09,1.79913714497380375868e+09,'lab','2087142d ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',10,1,'measured','optimizer','','','lab:8898','3da07b45d2924f86ba22683dd73d78f8','{"a":0.300460190957,"b":0.644986580274}','{}','{"y":4.3075114144245235e-6,"z":0.945446771231}',0,8898,30.0,1.79913714505992484091e+09,1.79913714506805443764e+09,'lab','5a4706fe ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',11,1,'measured','optimizer','','','lab:8898','9aeefa74b8494a5695c80cb900419156','{"a":0.304073555035,"b":0.506630560723}','{}','{"y":0.0000925947974455782,"z":0.8107041157579999}',0,8898,30.0,1.79913714516107749934e+09,1.79913714516769504547e+09,'lab','4d4951f0 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',12,1,'measured','optimizer','','','lab:8898','8a860fab05284f6890c2e8378acf041f','{"a":0.300247158516,"b":0.561219654626}','{}','{"y":2.3228482227032883e-6,"z":0.861466813142}',0,8898,30.0,1.79913714531000089652e+09,1.79913714531759238242e+09,'lab','cab9bcc4 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',1,1,'measured','nsga2','','','lab:8898','86288b4fca1f4e909e3f67ea6704dbf2','{"a":0.363848661073,"b":0.105819983408}','{}','{"y":0.06371707500308135,"z":0.469668644481}',0,8898,30.0,1.79913714536387634281e+09,1.79913714538083934781e+09,'lab','bd6bd87c ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',2,1,'measured','nsga2','','','lab:8898','48da97cbc9844ef3abad9b40b42f810b','{"a":0.58414715901,"b":0.977010479197}','{}','{"y":0.1009425067199701,"z":1.561157638207}',0,8898,30.0,1.79913714541642379756e+09,1.79913714543465065955e+09,'lab','94aa9b38 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',3,1,'measured','nsga2','','','lab:8898','c2a98699270840eb8f75e326dcb8f0fa','{"a":0.917484597303,"b":0.380695894361}','{}','{"y":0.38360028870920543,"z":1.298180491664}',0,8898,30.0,1.79913714545533776284e+09,1.79913714547763061522e+09,'lab','646372b4 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',4,1,'measured','nsga2','','','lab:8898','b8e90cc59e924ac38a25a4025ed5912a','{"a":0.134029492736,"b":0.501939184964}','{}','{"y":0.027638675265179657,"z":0.6359686777}',0,8898,30.0,1.79913714548848152163e+09,1.79913714551552939412e+09,'lab','bb4ffa66 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',5,1,'measured','nsga2','','','lab:8898','2e95d483e04a40c48197e766a9325540','{"a":0.58414715901,"b":0.956954558888}','{}','{"y":0.09697458699945628,"z":1.541101717898}',0,8898,30.0,1.79913714556125974661e+09,1.7991371455935604572e+09,'lab','cc9055ba ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',6,1,'measured','nsga2','','','lab:8898','49727efd7a344d258b03bd9e7f35f07c','{"a":0.538027255169,"b":0.977010479197}','{}','{"y":0.07685987294980406,"z":1.515037734366}',0,8898,30.0,1.79913714560920786852e+09,1.7991371456257362366e+09,'lab','8b68f9a9 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',7,1,'measured','nsga2','','','lab:8898','4209db1ea3f44766a2ff7a87549e8818','{"a":0.364586567526,"b":0.452660007208}','{}','{"y":0.004642708575974607,"z":0.817246574734}',0,8898,30.0,1.79913714563880825043e+09,1.79913714565124130241e+09,'lab','bf23e928 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',8,1,'measured','nsga2','','','lab:8898','f84c8704c66240939d77a2bcd649f335','{"a":0.36143295417,"b":0.487600826134}','{}','{"y":0.003933615057287118,"z":0.849033780304}',0,8898,30.0,1.79913714566246724126e+09,1.79913714567088270186e+09,'lab','b25f0d4f ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',9,1,'measured','nsga2','','','lab:8898','5bd7d8f4ab8148fd9f90229c0f1670b8','{"a":0.582000179526,"b":0.977010479197}','{}','{"y":0.0997269999992121,"z":1.559010658723}',0,8898,30.0,1.79913714568275141716e+09,1.79913714568624734878e+09,'lab','9f32c8e6 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',10,1,'measured','nsga2','','','lab:8898','3c8ac3a63f98441d8cf4095f72d9cc33','{"a":0.584197624998,"b":1.0}','{}','{"y":0.10636829005450385,"z":1.584197624998}',0,8898,30.0,1.79913714569027662279e+09,1.79913714569699811941e+09,'lab','332a985b ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',1,1,'measured','nsga2','','','lab:8898','e91c14483ea04e66aa8bb5aebdb29248','{"a":0.861381026916,"b":0.136523824185}','{}','{"y":0.3612920646040635,"z":0.997904851101}',0,8898,30.0,1.79913714573544287686e+09,1.79913714576202392577e+09,'lab','21bdfa36 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',2,1,'measured','nsga2','','','lab:8898','37d34c1730b24b949dd8912525a84690','{"a":0.167929728515,"b":0.533156259917}','{}','{"y":0.017462520398945833,"z":0.701085988432}',0,8898,30.0,1.79913714579921221736e+09,1.79913714582347464558e+09,'lab','11e323ce ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',3,1,'measured','nsga2','','','lab:8898','ed6ec8ecf19d459382c4367feda433fb','{"a":0.437131277286,"b":0.445111742243}','{}','{"y":0.01938052517754862,"z":0.882243019529}',0,8898,30.0,1.79913714583118677136e+09,1.79913714584637117388e+09,'lab','0b8f4b86 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',4,1,'measured','nsga2','','','lab:8898','a828813c6bd54f46b7842bcd01adf6a5','{"a":0.600003422238,"b":0.857376326807}','{}','{"y":0.09439013191175104,"z":1.457379749045}',0,8898,30.0,1.79913714585752439493e+09,1.79913714587202620506e+09,'lab','16216bd5 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',5,1,'measured','nsga2','','','lab:8898','caac1a4563bc4a91864b80f64ece0d81','{"a":0.636052616872,"b":0.353217939846}','{}','{"y":0.11664034002748527,"z":0.989270556718}',0,8898,30.0,1.79913714588672947881e+09,1.79913714590264797212e+09,'lab','444041ee ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',6,1,'measured','nsga2','','','lab:8898','cefcbf38fc8b4cba8fb57062f7db0f9a','{"a":0.437995633212,"b":0.483877082161}','{}','{"y":0.01922462739011937,"z":0.921872715373}',0,8898,30.0,1.79913714592591452595e+09,1.79913714593758559227e+09,'lab','69505d96 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',7,1,'measured','nsga2','','','lab:8898','bfb9e9b2c89c426abb282642ed8a57d0','{"a":0.595461749704,"b":0.518817901087}','{}','{"y":0.08734108066579752,"z":1.114279650791}',0,8898,30.0,1.79913714595545601846e+09,1.79913714597734808921e+09,'lab','703451d6 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',8,1,'measured','nsga2','','','lab:8898','087e632a0a2e4d9b952398278ada3c0e','{"a":0.592421377946,"b":0.445111742243}','{}','{"y":0.08608580024729619,"z":1.037533120189}',0,8898,30.0,1.79913714599747705464e+09,1.7991371460141534805e+09,'lab','09b5a150 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',9,1,'measured','nsga2','','','lab:8898','35047d6c7cbe4fec899f2dc1e4e4e2f6','{"a":0.167456938588,"b":0.892237444035}','{}','{"y":0.024861288343179272,"z":1.059694382623}',0,8898,30.0,1.79913714602673315999e+09,1.79913714604200387003e+09,'lab','7a06dc2b ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',10,1,'measured','nsga2','','','lab:8898','b83a00854e8645c682cb9c69339d8578','{"a":0.252418632,"b":0.533156259917}','{}','{"y":0.0022839503695756534,"z":0.785574891917}',0,8898,30.0,1.79913714606014013292e+09,1.79913714607429718974e+09,'lab','a89f29b2 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',11,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:8898','052a6f27f1104e42b375bd72b66b2906','{"a":0.251715361431,"b":0.533817327623}','{}','{"y":0.002350592001797456,"z":0.785532689054}',0,8898,30.0,1.79913714723008108138e+09,1.79913714724268078808e+09,'lab','2afc1100 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',12,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:8898','194680ed422949258f800152d3738cfa','{"a":0.252322823575,"b":0.533761692608}','{}','{"y":0.0022923634253987795,"z":0.786084516183}',0,8898,30.0,1.79913714731077480318e+09,1.79913714731600284579e+09,'lab','8b9d8b9d ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',13,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:8898','35fa6372df27428c9803d22c4429aef7','{"a":0.267331529657,"b":0.57925746304}','{}','{"y":0.001067414072057398,"z":0.846588992697}',0,8898,30.0,1.79913714741627621647e+09,1.79913714742476558688e+09,'lab','a665c1f4 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',14,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:8898','f2b41e948237449393a6575d4c0b9fff','{"a":0.280734174326,"b":0.608285003588}','{}','{"y":0.0003711767505268882,"z":0.889019177914}',0,8898,30.0,1.79913714750101470947e+09,1.79913714750997734068e+09,'lab','026e9842 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',15,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:8898','6ca74754580340eb9cf5e49e2de0c101','{"a":0.297691373975,"b":0.648217067983}','{}','{"y":0.000010734847385063529,"z":0.9459084419580001}',0,8898,30.0,1.79913714759738850587e+09,1.7991371476131925583e+09,'lab','5a517a75 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',16,1,'measured','nn-milp','','','lab:8898','6d3275c87f8c48bbada6ae200e5f48f7','{"a":0.441142216027,"b":0.749038435893}','{}','{"y":0.02041451831872904,"z":1.19018065192}',0,8898,30.0,1.79913714766142487522e+09,1.79913714767046260833e+09,'lab','50256770 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',1,1,'measured','cigar: case','','','lab:8898','3122ede4214641bfa751334b42779cda','{"a":0.300247158516,"b":0.561219654626}','{}','{"y":2.3228482227032883e-6,"z":0.861466813142}',0,8898,30.0,1.79913714770231890674e+09,1.79913714771419930458e+09,'lab','12212ac3 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',2,1,'measured','cigar','','','lab:8898','6a17ddd7afe54197b0ef30045ae40248','{"a":0.183586360399,"b":0.460832206799}','{}','{"y":0.013927242307058961,"z":0.6444185671980001}',0,8898,30.0,1.7991371477274234295e+09,1.79913714773126459127e+09,'lab','18841fe4 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',3,1,'measured','cigar','','','lab:8898','132d6b77dae44579a6ef33862977a9e6','{"a":0.878347550937,"b":0.027642358575}','{}','{"y":0.441803240025983,"z":0.905989909512}',0,8898,30.0,1.79913714773639082911e+09,1.79913714774165248871e+09,'lab','2090a67e ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',4,1,'measured','cigar','','','lab:8898','a68f648a82d04321af699ba958ed2083','{"a":0.8361354456,"b":0.207281963775}','{}','{"y":0.3112273242056693,"z":1.043417409375}',0,8898,30.0,1.79913714774686956405e+09,1.7991371477610106468e+09,'lab','bd087f13 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',5,1,'measured','cigar','','','lab:8898','b48ef3af4f5c455fa53e22a2eb12d155','{"a":0.909892627086,"b":0.507356034549}','{}','{"y":0.3720426828206777,"z":1.417248661635}',0,8898,30.0,1.79913714777047848702e+09,1.79913714777818346023e+09,'lab','2173c670 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',6,1,'measured','cigar','','','lab:8898','f666dd0a629940358e90ecaeaaa2f3b1','{"a":0.83460798057,"b":0.550764112551}','{}','{"y":0.28581156950199055,"z":1.385372093121}',0,8898,30.0,1.79913714778666114805e+09,1.79913714779246091844e+09,'lab','f455337d ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',7,1,'measured','cigar','','','lab:8898','0cb5cb81c01e465abcbbc21021500fcc','{"a":0.180279177167,"b":0.184654127012}','{}','{"y":0.04409353257032579,"z":0.36493330417900005}',0,8898,30.0,1.7991371478024060726e+09,1.7991371478107950687e+09,'lab','31c8e0c3 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',8,1,'measured','cigar','','','lab:8898','adff0bc639eb46d0822473026b9bfe81','{"a":0.183586360399,"b":0.511565327943}','{}','{"y":0.013613298696338708,"z":0.695151688342}',0,8898,30.0,1.79913714781261849405e+09,1.79913714782053136827e+09,'lab','5c3bfab2 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',9,1,'measured','cigar: case','','','lab:8898','78e22a1b34bd45d79c6bd92b43a162ce','{"a":0.300460190957,"b":0.644986580274}','{}','{"y":4.3075114144245235e-6,"z":0.945446771231}',0,8898,30.0,1.7991371478265743255e+09,1.79913714783503818515e+09,'lab','524e77b4 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',10,1,'measured','cigar','','','lab:8898','c836817d4458473eb1939d03c3b2e5f3','{"a":0.212325805582,"b":0.544077211646}','{}','{"y":0.007696544736514675,"z":0.756403017228}',0,8898,30.0,1.79913714783890509602e+09,1.79913714784506487847e+09,'lab','806e6163 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',1,1,'measured','rrcf warm-up','','','lab:8898','c79ed131f7a0420faebda14807c050de','{"a":0.603559499766,"b":0.687379004023}','{}','{"y":0.09220666450274598,"z":1.290938503789}',0,8898,30.0,1.79913714787051463124e+09,1.79913714788231921199e+09,'lab','21b0d3e5 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',2,1,'measured','rrcf warm-up','','','lab:8898','cc49c4fbffaf4735a3c789cc650ad29e','{"a":0.183586360399,"b":0.460832206799}','{}','{"y":0.013927242307058961,"z":0.6444185671980001}',0,8898,30.0,1.79913714788979172713e+09,1.79913714789602851868e+09,'lab','f63cafab ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',3,1,'measured','rrcf warm-up','','','lab:8898','b2f93c998633484ca324b22964c13296','{"a":0.878347550937,"b":0.027642358575}','{}','{"y":0.441803240025983,"z":0.905989909512}',0,8898,30.0,1.79913714790617871282e+09,1.79913714791415214541e+09,'lab','45badf53 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',4,1,'measured','rrcf warm-up','','','lab:8898','b9230a73fbdb4eebb33c4302c09a8e07','{"a":0.8361354456,"b":0.207281963775}','{}','{"y":0.3112273242056693,"z":1.043417409375}',0,8898,30.0,1.79913714792316651344e+09,1.79913714792498302457e+09,'lab','6505ae01 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',5,1,'measured','rrcf','','','lab:8898','92a2369ceda647ea8c9adbd85612d889','{"a":0.620396667573,"b":0.671330559956}','{}','{"y":0.10267991283230818,"z":1.291727227529}',0,8898,30.0,1.7991371479454033375e+09,1.79913714795353031159e+09,'lab','8a5fa126 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',6,1,'measured','rrcf','','','lab:8898','4e60a522e6ec47cb81f04f02b6ffca5b','{"a":0.226947461816,"b":0.507617499292}','{}','{"y":0.005409511476629713,"z":0.734564961108}',0,8898,30.0,1.79913714796078181264e+09,1.7991371479698488712e+09,'lab','d82c0806 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',7,1,'measured','rrcf','','','lab:8898','5b60605e1a0c4a0c893535db0a4b22f6','{"a":0.798385306848,"b":0.075295341359}','{}','{"y":0.3241862516333819,"z":0.873680648207}',0,8898,30.0,1.79913714797791171075e+09,1.79913714798346090315e+09,'lab','5a1f7d0e ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',8,1,'measured','rrcf','','','lab:8898','c7e9d9d3dbdd41fc82137cce975f0324','{"a":0.1529672586,"b":0.49046758828}','{}','{"y":0.021762563431838716,"z":0.64343484688}',0,8898,30.0,1.79913714799997305872e+09,1.79913714801047658915e+09,'lab','b3c92b9b ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',1,1,'measured','first design','','','lab:8898','0732df456f5c47638515788b30e4d236','{"a":0.480452830344,"b":0.661830626102}','{}','{"y":0.03257783950943571,"z":1.142283456446}',0,8898,30.0,1.79913714803382921219e+09,1.79913714804282402984e+09,'lab','22ad2ee1 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',2,1,'measured','first design','','','lab:8898','cc16c9089ebb4edaa5b668571d532f87','{"a":0.842511618098,"b":0.077436288584}','{}','{"y":0.36888762761480176,"z":0.919947906682}',0,8898,30.0,1.7991371480505197048e+09,1.79913714806158137318e+09,'lab','70b047a8 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',3,1,'measured','first design','','','lab:8898','afba3257782643c6a4f9e6809b0e16f1','{"a":0.739523021928,"b":0.779646310797}','{}','{"y":0.19422202022982535,"z":1.519169332725}',0,8898,30.0,1.79913714807081270225e+09,1.7991371481105880737e+09,'lab','ebceee7c ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',4,1,'measured','first design','','','lab:8898','0ec02cdc915e41ba8b3b776ed2dc3bc0','{"a":0.07796112024,"b":0.44362712046}','{}','{"y":0.04989918777879388,"z":0.5215882407}',0,8898,30.0,1799137148.12777,1.79913714814033889768e+09,'lab','98b4de8e ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',5,1,'measured','first design','','','lab:8898','f48896b190804bd6983ced5b51c9072b','{"a":0.217119992314,"b":0.935463036701}','{}','{"y":0.0195333229540102,"z":1.1525830290149999}',0,8898,30.0,1.79913714814994454382e+09,1.7991371481552219391e+09,'lab','23144a3c ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',6,1,'measured','first design','','','lab:8898','402bf58719ad425fbae4de50bb52ac83','{"a":0.546183683458,"b":0.320240784291}','{}','{"y":0.06673185047070877,"z":0.866424467749}',0,8898,30.0,1.79913714816007494923e+09,1.7991371481656107902e+09,'lab','860d00c5 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',7,1,'measured','first design','','','lab:8898','d3b74248569946f9afae193e9138693f','{"a":0.892905114611,"b":0.520614621175}','{}','{"y":0.35157619061951506,"z":1.413519735786}',0,8898,30.0,1.79913714816833162314e+09,1.79913714817241096491e+09,'lab','7763f330 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',8,1,'measured','first design','','','lab:8898','01dc882b32c149c584edd5b0d25839b5','{"a":0.282994115545,"b":0.171762617479}','{}','{"y":0.03392008569171052,"z":0.454756733024}',0,8898,30.0,1.79913714817708826065e+09,1.79913714818223929403e+09,'lab','0238adb8 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',9,1,'measured','refinement','','','lab:8898','a0ae5f2c522e459aa42331b6ec8a5980','{"a":0.113436559793,"b":0.760609533545}','{}','{"y":0.03547132103172851,"z":0.8740460933380001}',0,8898,30.0,1.79913715062783432013e+09,1.79913715063385128969e+09,'lab','af219bea ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',10,1,'measured','refinement','','','lab:8898','c9a60992ebed4e348f8a24f1e31c1156','{"a":0.037135848459,"b":0.865659976229}','{}','{"y":0.07407842426263403,"z":0.902795824688}',0,8898,30.0,1.79913715074313187601e+09,1.79913715075039339066e+09,'lab','2ba1494a ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',11,1,'measured','refinement','','','lab:8898','7e3cb6ace6db49d7a1bdeb020c157c10','{"a":0.321130398773,"b":0.578289604411}','{}','{"y":0.0004467159149050556,"z":0.899420003184}',0,8898,30.0,1.79913715086267518997e+09,1.7991371508702054024e+09,'lab','dd13fc47 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',12,1,'measured','refinement','','','lab:8898','78967465fd2a4c378d42029a69495350','{"a":0.731402681023,"b":0.030497789904}','{}','{"y":0.29130001714105114,"z":0.761900470927}',0,8898,30.0,1.79913715095578742022e+09,1.79913715096633195877e+09,'lab','2644a6ad ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',13,1,'measured','refinement','','','lab:8898','bfd86f19bcd94690ae514e83ec8a8c26','{"a":0.669490479007,"b":0.233241294418}','{}','{"y":0.1546166782639094,"z":0.902731773425}',0,8898,30.0,1.79913715106005907056e+09,1.79913715106198596953e+09,'lab','435c083e ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',14,1,'measured','refinement','','','lab:8898','37a14c44944a466d85f87dcebe1742a9','{"a":0.478604617268,"b":0.934610398076}','{}','{"y":0.044435573141060516,"z":1.413215015344}',0,8898,30.0,1.79913715114216232306e+09,1.79913715114724063874e+09,'lab','7fba63a2 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('broken',1,1,'queued','lhs','','','lab:8898','','{"a":0.296609874127,"b":0.757752631839}','{}','{}',0,8898,30.0,1.79913715121131920814e+09,NULL,'lab','606d058f ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',1,1,'measured','sobol','','','lab:8898','a503295bbd4241e3871c2852b0ba2d14','{"w":4.684928366027e-6,"l":1.6e-6,"fingers":1,"load":1200.0,"flavour":"hvt","trim":"1011","filter":"C(in 0)=8.600812755525; R(n1 0)=600"}','{}','{"cold.gain":2.5,"cold.mode":"fast","cold.stable":true,"hot.gain":2,"hot.pm":null}',0,8898,30.0,1.79913715126454949377e+09,1.79913715127779722221e+09,'lab','ed1ed1b4 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',2,1,'measured','sobol','','','lab:8898','a503295bbd4241e3871c2852b0ba2d14','{"w":0.00003396145482399,"l":8e-7,"fingers":11,"load":600,"flavour":"lvt","trim":"0100","filter":"C(in in)=2.457674704492; C(in 0)=5"}','{"w":0.00002}','{"cold.gain":2.5,"cold.mode":"fast","cold.stable":true,"hot.gain":2,"hot.pm":null}',0,8898,30.0,1.79913715126455807684e+09,1.79913715128324151045e+09,'lab','ed1ed1b4 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',3,1,'failed','sobol','diverged','step too small
at t = 1e-9','lab:8898','a503295bbd4241e3871c2852b0ba2d14','{"w":0.0001309704618113,"l":2e-6,"fingers":5,"load":1200.0,"flavour":"lvt","trim":"0000","filter":"R(in 0)=600; C(n1 0)=8.634896710515"}','{}','{}',0,8898,30.0,1.79913715126456117627e+09,1.79913715128727269175e+09,'lab','ed1ed1b4 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',4,1,'withdrawn','sobol','withdrawn by hand','','lab:8898','a503295bbd4241e3871c2852b0ba2d14','{"w":1.262344636153e-6,"l":4e-7,"fingers":15,"load":600,"flavour":"hvt","trim":"1111","filter":"R(in n1)=600; C(in 0)=5"}','{}','{"cold.gain":2.5,"cold.mode":"fast","cold.stable":true,"hot.gain":2,"hot.pm":null}',0,8898,30.0,1.79913715126456308368e+09,1.79913715127852821351e+09,'lab','ed1ed1b4 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',5,1,'lost','sobol','its host went away','','lab:8898','','{"w":0.0001248422101507,"l":4e-7,"fingers":5,"load":600,"flavour":"hvt","trim":"0100","filter":"R(in n1)=10; R(in 0)=10"}','{}','{}',5,8898,30.0,1.79913715135013246534e+09,NULL,'lab','0dfcb0fd 9aef3f32 c2cb64e7 748e6697 a3306fad ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',6,1,'measured','imported','','','','','{"w":1,"l":1.6e-6,"fingers":1,"load":1200.0,"flavour":"hvt","trim":"1011","filter":"C(in 0)=8.600812755525; R(n1 0)=600"}','{}','{"cold.gain":2.5,"cold.mode":"fast","cold.stable":true,"hot.gain":2}',0,0,0.0,NULL,1.79913715135916566847e+09,'','',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',7,1,'failed','imported','did not converge','','','','{"w":0.00003,"l":1.6e-6,"fingers":1,"load":1200.0,"flavour":"hvt","trim":"1011","filter":"C(in 0)=8.600812755525; R(n1 0)=600"}','{}','{}',0,0,0.0,NULL,1.79913715135916566847e+09,'','',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',8,2,'running','sobol','','','lab:ask','4a5dece82fad43af9b06f658208203fd','{"w":8.733302891104e-6,"l":2e-6,"fingers":7,"load":600,"flavour":"hvt","trim":"1011","filter":"C(in in)=5.385961540043; C(in 0)=5"}','{}','{}',0,0,10000000.0,1.79913715140049576763e+09,NULL,'','1c525249 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',9,2,'queued','by hand','','','','','{"w":0.00005,"l":1.6e-6,"fingers":1,"load":1200.0,"flavour":"hvt","trim":"1011","filter":"C(in 0)=8.600812755525; R(n1 0)=600"}','{}','{}',0,0,0.0,NULL,NULL,'','',0,0,0,0,0,0,0);
CREATE TABLE users (
	name TEXT NOT NULL, 
	max_studies BIGINT NOT NULL, 
	max_bytes BIGINT NOT NULL, 
	max_proposer_seconds DOUBLE NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "users" VALUES('alice',5,107374182400,0.0,1.79913712964570140836e+09);
INSERT INTO "users" VALUES('bob',1000,107374182400,0.0,1799137129.65426);
CREATE TABLE views (
	study TEXT NOT NULL, 
	source BIGINT NOT NULL, 
	last BIGINT NOT NULL, 
	PRIMARY KEY (study, source), 
	FOREIGN KEY(study) REFERENCES studies (name), 
	FOREIGN KEY(source) REFERENCES sources (id)
);
INSERT INTO "views" VALUES('auto',3986317698396848583,6);
INSERT INTO "views" VALUES('cigar',3986317698396848583,6);
INSERT INTO "views" VALUES('cigar',3865597337636512066,12);
CREATE INDEX ix_sources_base ON sources (base);
CREATE INDEX ix_events_by_owner ON events (owner, id);
CREATE INDEX ix_events_by_name ON events (name, id);
CREATE INDEX ix_trials_by_version ON trials (study, version) WHERE version > 0;
CREATE INDEX ix_runs_by_version ON runs (study, version) WHERE version > 0;
CREATE INDEX ix_files_by_run ON files (study, trial, run, id);
CREATE INDEX ix_kept_trials_by_kind ON kept_trials (source, is_case, number);
CREATE INDEX ix_views_source ON views (source);
COMMIT;
