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
INSERT INTO "events" VALUES(1,1.79910370179955959313e+09,'(the server''s own)','','study','single runs','created','');
INSERT INTO "events" VALUES(2,1.79910370388189578055e+09,'(the server''s own)','alice','token','alicealice','created','role user');
INSERT INTO "events" VALUES(3,1.79910370389600515368e+09,'(the server''s own)','bob','token','bobbob','created','role user');
INSERT INTO "events" VALUES(4,1.79910370390480327607e+09,'(the server''s own)','alice','user','alice','limited','max_studies 5');
INSERT INTO "events" VALUES(5,1.79910370392298054696e+09,'(the server''s own)','alice','study','aliceown','created','');
INSERT INTO "events" VALUES(6,1.79910370398943376545e+09,'(the server''s own)','alice','study','aliceown','shared','with bob, role worker');
INSERT INTO "events" VALUES(7,1.79910370401084208488e+09,'(the server''s own)','','study','earlier','created','');
INSERT INTO "events" VALUES(8,1.79910370413171172149e+09,'(the server''s own)','','study','earlier','deleted','');
INSERT INTO "events" VALUES(9,1.7991037041547961235e+09,'(the server''s own)','','study','auto','created','');
INSERT INTO "events" VALUES(10,1.79910371516126632693e+09,'(the server''s own)','','study','nsga2','created','');
INSERT INTO "events" VALUES(11,1.79910371533737659457e+09,'(the server''s own)','','study','dispatch','created','');
INSERT INTO "events" VALUES(12,1.79910371690213489537e+09,'(the server''s own)','','study','cigar','created','');
INSERT INTO "events" VALUES(13,1.79910371706950783727e+09,'(the server''s own)','','study','rrcf','created','');
INSERT INTO "events" VALUES(14,1.79910371725296592713e+09,'(the server''s own)','','study','map','created','');
INSERT INTO "events" VALUES(15,1.79910371935393238068e+09,'(the server''s own)','','study','stopped','created','');
INSERT INTO "events" VALUES(16,1.79910371938403344151e+09,'(the server''s own)','','study','stopped','stopped','');
INSERT INTO "events" VALUES(17,1.79910371940414977069e+09,'(the server''s own)','','study','broken','created','');
INSERT INTO "events" VALUES(18,1.7991037194610378742e+09,'(the server''s own)','','token','viewer','created','role read-only');
INSERT INTO "events" VALUES(19,1.79910371947384595866e+09,'(the server''s own)','','token','cluster','created','role worker');
INSERT INTO "events" VALUES(20,1.79910371950213360788e+09,'(the server''s own)','','study','every kind µ','created','');
INSERT INTO "events" VALUES(21,1.79910371956189417842e+09,'(the server''s own)','','study','every kind µ','withdrew','1 trial: 4');
INSERT INTO "events" VALUES(22,1799103719.66596,'(the server''s own)','','study','every kind µ','imported','trials 6 to 7');
INSERT INTO "events" VALUES(23,1.79910371968851232529e+09,'(the server''s own)','','study','every kind µ','revised','require: ["gain >= 1","w / l <= 1000"] -> ["gain >= 1.5"]');
INSERT INTO "events" VALUES(24,1.79910371974181962015e+09,'(the server''s own)','','study','every kind µ','queued','trial 9');
INSERT INTO "events" VALUES(25,1.79910371974787139893e+09,'(the server''s own)','','study','every kind µ','capped','to 3');
INSERT INTO "events" VALUES(26,1.79910371975434589392e+09,'(the server''s own)','','study','every kind µ','paused','');
CREATE TABLE file_chunks (
	file BIGINT NOT NULL, 
	number INTEGER NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (file, number), 
	FOREIGN KEY(file) REFERENCES files (id)
);
INSERT INTO "file_chunks" VALUES(281974875738422665,0,X'6761696E0A302E353234363633303037383138333939390A');
INSERT INTO "file_chunks" VALUES(368303648411094612,0,X'6761696E0A302E353234363633303037383138333939390A');
INSERT INTO "file_chunks" VALUES(269464408388654510,0,X'6761696E0A302E34373231393637303730333635353939370A');
INSERT INTO "file_chunks" VALUES(422879674716055290,0,X'6761696E0A302E34373231393637303730333635353939370A');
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
INSERT INTO "files" VALUES(281974875738422665,'single runs',1,2001000001,24,'4dc24536ffa6467bb0986bad4816a278','ac.csv','df1b2c721fb4c0235a36ef493273142cfbefaae8ce6b92cc2030d1e1f5e5720f',1,1);
INSERT INTO "files" VALUES(368303648411094612,'single runs',1,2001000002,24,'146e1c92469243129cf0523f5265aeca','ac.csv','df1b2c721fb4c0235a36ef493273142cfbefaae8ce6b92cc2030d1e1f5e5720f',1,1);
INSERT INTO "files" VALUES(269464408388654510,'single runs',1,2001000003,25,'3d5ab06d948247b9bd6ea2accf80a8cc','ac.csv','40ffca8edfa7ccd752696bddf3a0877c6758fe78e37f8450cffca1b0ffd06982',1,1);
INSERT INTO "files" VALUES(422879674716055290,'single runs',1,2001000004,25,'5e85d85b04d54b549e2ea1b6a0ea87f7','ac.csv','40ffca8edfa7ccd752696bddf3a0877c6758fe78e37f8450cffca1b0ffd06982',1,1);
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
INSERT INTO "kept_trials" VALUES(1573556259313747127,1,1,1,'{"a":0.291479448788,"b":0.729234985076}','{"y":0.00035154595346095015,"z":1.020714433864}');
INSERT INTO "kept_trials" VALUES(1573556259313747127,2,2,0,'{"a":0.677016030066,"b":0.439602952451}','{"y":0.1428029764083961,"z":1.116618982517}');
INSERT INTO "kept_trials" VALUES(1573556259313747127,3,3,0,'{"a":0.851414868608,"b":0.896006738767}','{"y":0.31173561986364107,"z":1.747421607375}');
INSERT INTO "kept_trials" VALUES(1573556259313747127,4,4,0,'{"a":0.243055025116,"b":0.184666153975}','{"y":0.032999740429997336,"z":0.427721179091}');
INSERT INTO "kept_trials" VALUES(1573556259313747127,5,5,0,'{"a":0.013346774504,"b":0.780799149536}','{"y":0.08323859876712213,"z":0.7941459240400001}');
INSERT INTO "kept_trials" VALUES(1573556259313747127,6,6,0,'{"a":0.893130792305,"b":0.053779993206}','{"y":0.4408206160370041,"z":0.946910785511}');
INSERT INTO "kept_trials" VALUES(3636671732395062860,1,1,1,'{"a":0.291480095251,"b":0.729235616937}','{"y":0.0003515403928168019,"z":1.020715712188}');
INSERT INTO "kept_trials" VALUES(3636671732395062860,2,2,0,'{"a":0.355973177569,"b":0.902033219515}','{"y":0.011454826768293017,"z":1.258006397084}');
INSERT INTO "kept_trials" VALUES(3636671732395062860,3,3,0,'{"a":0.339680515035,"b":0.613864456722}','{"y":0.0015745802231861793,"z":0.9535449717569999}');
INSERT INTO "kept_trials" VALUES(3636671732395062860,4,4,1,'{"a":0.296920858394,"b":0.653520093468}','{"y":0.000017685902708952928,"z":0.9504409518620001}');
INSERT INTO "kept_trials" VALUES(3636671732395062860,5,5,0,'{"a":0.305926823387,"b":0.679656080086}','{"y":0.00007538741646031589,"z":0.9855829034729999}');
INSERT INTO "kept_trials" VALUES(3636671732395062860,6,6,0,'{"a":0.299087901064,"b":0.6665432881}','{"y":0.000020439189866046173,"z":0.9656311891639999}');
INSERT INTO "kept_trials" VALUES(3636671732395062860,7,7,0,'{"a":0.299835859534,"b":0.665075127103}','{"y":0.000017960237402970862,"z":0.964910986637}');
INSERT INTO "kept_trials" VALUES(3636671732395062860,8,8,0,'{"a":0.298715595923,"b":0.667683404619}','{"y":0.00002263565119051185,"z":0.966399000542}');
INSERT INTO "kept_trials" VALUES(3636671732395062860,9,9,1,'{"a":0.303607627994,"b":0.63880522474}','{"y":0.00001528255031394404,"z":0.942412852734}');
INSERT INTO "kept_trials" VALUES(3636671732395062860,10,10,1,'{"a":0.300460190957,"b":0.644986580274}','{"y":4.3075114144245235e-6,"z":0.945446771231}');
INSERT INTO "kept_trials" VALUES(3636671732395062860,11,11,0,'{"a":0.304073555035,"b":0.506630560723}','{"y":0.0000925947974455782,"z":0.8107041157579999}');
INSERT INTO "kept_trials" VALUES(3636671732395062860,12,12,1,'{"a":0.300247158516,"b":0.561219654626}','{"y":2.3228482227032883e-6,"z":0.861466813142}');
INSERT INTO "kept_trials" VALUES(1606275280528391215,1,1,1,'{"a":0.300247158516,"b":0.561219654626}','{"y":2.3228482227032883e-6,"z":0.861466813142}');
INSERT INTO "kept_trials" VALUES(1606275280528391215,2,2,0,'{"a":0.183586360399,"b":0.460832206799}','{"y":0.013927242307058961,"z":0.6444185671980001}');
INSERT INTO "kept_trials" VALUES(1606275280528391215,3,3,0,'{"a":0.878347550937,"b":0.027642358575}','{"y":0.441803240025983,"z":0.905989909512}');
INSERT INTO "kept_trials" VALUES(1606275280528391215,4,4,0,'{"a":0.8361354456,"b":0.207281963775}','{"y":0.3112273242056693,"z":1.043417409375}');
INSERT INTO "kept_trials" VALUES(1606275280528391215,5,5,0,'{"a":0.909892627086,"b":0.507356034549}','{"y":0.3720426828206777,"z":1.417248661635}');
INSERT INTO "kept_trials" VALUES(1606275280528391215,6,6,0,'{"a":0.83460798057,"b":0.550764112551}','{"y":0.28581156950199055,"z":1.385372093121}');
INSERT INTO "kept_trials" VALUES(1606275280528391215,7,7,0,'{"a":0.180279177167,"b":0.184654127012}','{"y":0.04409353257032579,"z":0.36493330417900005}');
INSERT INTO "kept_trials" VALUES(1606275280528391215,8,8,0,'{"a":0.183586360399,"b":0.511565327943}','{"y":0.013613298696338708,"z":0.695151688342}');
INSERT INTO "kept_trials" VALUES(1606275280528391215,9,9,0,'{"a":0.300460190957,"b":0.644986580274}','{"y":4.3075114144245235e-6,"z":0.945446771231}');
INSERT INTO "kept_trials" VALUES(1606275280528391215,10,10,0,'{"a":0.212325805582,"b":0.544077211646}','{"y":0.007696544736514675,"z":0.756403017228}');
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
INSERT INTO "revisions" VALUES('single runs',1,'{"budget":3,"seed":1,"replicates":1,"require":["gain >= 0.1"],"minimize":[],"maximize":["slew"],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"corner_axes":{"vdd":[1.8,1.62],"temp":[27,125]},"benches":{"ac":{},"tran":{"cost":20.0,"only_if":"gain >= 0.1"}},"metrics":{},"method":{"name":"sobol"}}','{}','{}',1.79910370179943776133e+09);
INSERT INTO "revisions" VALUES('aliceown',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"random"}}','{}','{}',1.79910370392292785646e+09);
INSERT INTO "revisions" VALUES('auto',1,'{"budget":100,"seed":1,"replicates":1,"cases":"bowls","require":["z >= 0.4"],"minimize":["y"],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"auto"}}','{}','{}',1.79910370415474486346e+09);
INSERT INTO "revisions" VALUES('nsga2',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":["y"],"maximize":["z"],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"nsga2","population":4}}','{}','{}',1.7991037151612172127e+09);
INSERT INTO "revisions" VALUES('dispatch',1,'{"budget":100,"seed":1,"replicates":1,"require":["y <= 1e-9","z >= 0.4"],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"dispatch"}}','{}','{}',1.79910371533732557297e+09);
INSERT INTO "revisions" VALUES('cigar',1,'{"budget":100,"seed":1,"replicates":1,"cases":"bowls","require":[],"minimize":["y"],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"cigar","population":4}}','{}','{}',1.79910371690208864209e+09);
INSERT INTO "revisions" VALUES('rrcf',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"rrcf","warm_up":4,"batch":3}}','{}','{}',1.79910371706946229939e+09);
INSERT INTO "revisions" VALUES('map',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":"z >= 0.9","parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"auto"}}','{}','{}',1.79910371725292181971e+09);
INSERT INTO "revisions" VALUES('stopped',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"random"}}','{}','{}',1.79910371935388612744e+09);
INSERT INTO "revisions" VALUES('broken',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"lhs"}}','{}','{}',1.79910371940410375598e+09);
INSERT INTO "revisions" VALUES('every kind µ',1,'{"budget":20,"seed":1,"replicates":2,"require":["gain >= 1","w / l <= 1000"],"minimize":["area"],"maximize":[],"map":null,"parameters":{"w":{"low":1e-6,"high":0.0002,"log":true},"l":{"low":2e-7,"high":2e-6,"step":2e-7,"start":1e-6},"fingers":{"low":1,"high":16,"step":1},"load":{"values":[600,1200.0]},"flavour":{"categories":["lvt","hvt"]},"trim":{"bits":4},"filter":{"network":{"nodes":4,"max_parts":3,"fixed":["in","0"],"parts":{"C":{"low":1.0,"high":9.0,"terminals":2},"R":{"values":[10,600],"terminals":2}},"seeds":[]}}},"corners":{"cold":{"vdd":1.98},"hot":{"vdd":1.62}},"metrics":{"area":"w * l * fingers"},"method":{"name":"sobol"}}','{"solver":"2.1"}','{"fingers":4}',1.79910371950208735464e+09);
INSERT INTO "revisions" VALUES('every kind µ',2,'{"budget":20,"seed":1,"replicates":2,"require":["gain >= 1.5"],"minimize":["area"],"maximize":[],"map":null,"parameters":{"w":{"low":1e-6,"high":0.0002,"log":true},"l":{"low":2e-7,"high":2e-6,"step":2e-7,"start":1e-6},"fingers":{"low":1,"high":16,"step":1},"load":{"values":[600,1200.0]},"flavour":{"categories":["lvt","hvt"]},"trim":{"bits":4},"filter":{"network":{"nodes":4,"max_parts":3,"fixed":["in","0"],"parts":{"C":{"low":1.0,"high":9.0,"terminals":2},"R":{"values":[10,600],"terminals":2}},"seeds":[]}}},"corners":{"cold":{"vdd":1.98},"hot":{"vdd":1.62}},"metrics":{"area":"w * l * fingers"},"method":{"name":"sobol"}}','{"solver":"2.1"}','{"fingers":4}',1799103719.68842);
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
INSERT INTO "runs" VALUES('single runs',2001000001,'ac','vdd1_temp1','',1,0,10144,'measured','','','lab:10144','4dc24536ffa6467bb0986bad4816a278','lab','90c94b80 ','{}','{"gain":0.5246630078183999}','null',30.0,1.7991037033713331223e+09,1.7991037034323627948e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000002,'ac','vdd1_temp2','',1,0,10144,'measured','','','lab:10144','146e1c92469243129cf0523f5265aeca','lab','b1eb3a56 ','{}','{"gain":0.5246630078183999}','null',30.0,1.79910370350194215773e+09,1.79910370351720881459e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000003,'ac','vdd2_temp1','',1,0,10144,'measured','','','lab:10144','3d5ab06d948247b9bd6ea2accf80a8cc','lab','699eb395 ','{}','{"gain":0.47219670703655997}','null',30.0,1.79910370353188705442e+09,1.79910370354250311857e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000004,'ac','vdd2_temp2','',1,0,10144,'measured','','','lab:10144','5e85d85b04d54b549e2ea1b6a0ea87f7','lab','fa424714 ','{}','{"gain":0.47219670703655997}','null',30.0,1.79910370355943965915e+09,1.79910370356874203682e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000005,'tran','vdd1_temp1','',1,0,10144,'measured','','','lab:10144','9ac581d67c384ea1bad5f0d1ed359bf7','lab','4fc8b532 ','{}','{"slew":1.3126229731368002}','null',30.0,1.79910370358919835089e+09,1.7991037035997629166e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000006,'tran','vdd1_temp2','',1,0,10144,'measured','','','lab:10144','91796be9c1684779a88abca384aacf21','lab','824bdb2f ','{}','{"slew":1.3126229731368002}','null',30.0,1.79910370361137580876e+09,1.79910370362410378455e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000007,'tran','vdd2_temp1','',1,0,10144,'measured','','','lab:10144','d45362d26d15426f9bf90a24f2b990e6','lab','490cea75 ','{}','{"slew":1.18136067582312}','null',30.0,1.79910370364396977427e+09,1.79910370365668821329e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000008,'tran','vdd2_temp2','',1,0,10144,'measured','','','lab:10144','6da35d1f7c3b4ef68db666bbde726e52','lab','e924d171 ','{}','{"slew":1.18136067582312}','null',30.0,1.79910370366992259025e+09,1.7991037036767163277e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000001,'ac','vdd1_temp1','',1,0,10144,'measured','','','lab:10144','536bb7c5b55442ce8392a35e38b609ee','lab','bd9c01e0 ','{}','{"gain":1.2186288541188}','null',30.0,1.79910370368520760534e+09,1.79910370369112658497e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000002,'ac','vdd1_temp2','',1,0,10144,'measured','','','lab:10144','36c286646b1944afa578e7469c8ec0e3','lab','1ea75d35 ','{}','{"gain":1.2186288541188}','null',30.0,1.79910370369982910154e+09,1.79910370370805525784e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000003,'ac','vdd2_temp1','',1,0,10144,'measured','','','lab:10144','356ba1959b164bd988843ca4644927a5','lab','dd2533c1 ','{}','{"gain":1.09676596870692}','null',30.0,1.79910370371986460692e+09,1.79910370372787284855e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000004,'ac','vdd2_temp2','',1,0,10144,'measured','','','lab:10144','e4082b00022f409abefa6645ff0e7dcc','lab','0537f343 ','{}','{"gain":1.09676596870692}','null',30.0,1.79910370373647880552e+09,1.79910370374743938445e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000005,'tran','vdd1_temp1','',1,0,10144,'measured','','','lab:10144','afc67ba9464f4ecc8c86076143b9de18','lab','3278975a ','{}','{"slew":0.7912853144118001}','null',30.0,1.79910370375666141514e+09,1.79910370376605510712e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000006,'tran','vdd1_temp2','',1,0,10144,'measured','','','lab:10144','d2ae772f62d14e3abd945f653d12bdb2','lab','65bbd9f0 ','{}','{"slew":0.7912853144118001}','null',30.0,1799103703.77389,1.79910370378511404992e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000007,'tran','vdd2_temp1','',1,0,10144,'measured','','','lab:10144','59ee432de4374f2cb46f0af978e4e821','lab','e2f6086c ','{}','{"slew":0.71215678297062}','null',30.0,1.7991037037961537838e+09,1.79910370380868148802e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000008,'tran','vdd2_temp2','',1,0,10144,'measured','','','lab:10144','2eae36d8d78e44b6a0b02f0d49310be2','lab','49c4a5ae ','{}','{"slew":0.71215678297062}','null',30.0,1.79910370381934404376e+09,1.79910370382397556306e+09,0);
INSERT INTO "runs" VALUES('single runs',2003000001,'ac','vdd2_temp1','',1,0,10144,'measured','','','lab:10144','67f539991c7149a29bed6e9cea77a4d5','lab','9a581a12 ','{}','{"gain":0.47219670703655997}','null',30.0,1.79910370383470392223e+09,1.79910370384851551052e+09,0);
INSERT INTO "runs" VALUES('single runs',2003000002,'tran','vdd1_temp1','',1,0,10144,'measured','','','lab:10144','0882249884ba4804811f534fe2295fb6','lab','5d681281 ','{}','{"slew":1.3126229731368002}','null',30.0,1.79910370385577797892e+09,1.79910370386557388303e+09,0);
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
INSERT INTO "sources" VALUES(1573556259313747127,'bowls','earlier','["a","b"]',1.79910370401078605648e+09);
INSERT INTO "sources" VALUES(3636671732395062860,'bowls','auto','["a","b"]',1.7991037041547410488e+09);
INSERT INTO "sources" VALUES(1606275280528391215,'bowls','cigar','["a","b"]',1.79910371690208625797e+09);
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
	file_bytes BIGINT DEFAULT '0' NOT NULL, 
	result_bytes BIGINT DEFAULT '0' NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "studies" VALUES('single runs',1,2,0,0,'{"version":1,"state":{"scramble":5566853812716575581,"next":2,"given":2},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,1093018378172903700,'',0.0,'{}','{}','{}','["(the server''s own)"]','{"ac":["gain"],"tran":["slew"]}','{}',98,0);
INSERT INTO "studies" VALUES('aliceown',1,2,0,0,'{"version":1,"state":{},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,2032541248993679666,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,660);
INSERT INTO "studies" VALUES('auto',1,15,0,0,'{"version":2,"state":{"stage":1,"inner":{"course":{"first":0,"anchor":[]},"settings":{"shape":[2,10],"data":"+WTNFySB9r+LdXSFhBEHQMXM3d7CSfY/5mPdpX8+3r9pHANeieS7v7zOj6z1k+I/AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAqlQ144DDI0DpTTDynxP1v6fmaQZ0FdA/DOPP5WOG1T8ef1F9sS7qv08rLPUCsNc/su6VFsXuzD8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABjFpONKtHbvw=="}},"heavy":true},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',3636671732395062860,0,0,2862177483299940595,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0);
INSERT INTO "studies" VALUES('nsga2',1,10,0,0,'{"version":1,"state":{"seeded":0,"members":[1,7,5,4],"pool":5566853812716575581,"sobol":{"scramble":6339952284426628296,"next":4,"given":4},"stalled":0,"bookmark":{"rows":8,"pending":[]}},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,2002880253142902088,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0);
INSERT INTO "studies" VALUES('dispatch',1,19,0,0,'{"version":1,"state":{"stage":1,"inner":{"search":{"centre":14,"radius":0.32955000000000007,"bookmark":{"rows":15,"pending":[]},"has_moved":true},"sampled":0,"scramble":6231979837286869155},"heavy":true},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,2107802878491448199,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0);
INSERT INTO "studies" VALUES('cigar',1,10,0,0,'{"version":1,"state":{"generation":2,"members":[0,7,1,6],"seeded":0,"due":0,"injected":[8],"used":[4,5],"bookmark":{"rows":8,"pending":[]}},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',1606275280528391215,0,0,1355148577538266371,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0);
INSERT INTO "studies" VALUES('rrcf',1,8,0,0,'{"version":1,"state":{"kept":[1,2,5,3,6,0,4],"seen":7,"waiting":{"shape":[2,2],"data":"VZV4xAUS7z9AuKTS1HGRP/inpnt2d8Q/aBG55ASR4T8="}},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,2688124516853551226,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0);
INSERT INTO "studies" VALUES('map',1,16,0,0,'{"version":2,"state":{"stage":2,"inner":{"classes":["True","False"],"warm":{"0 against [1]: settings":{"shape":[7],"data":"Mhweafh/1j4GSPON2WSuvxx+szzVRX4/x5bG1N8jlb/HlsbU3yOVP/TCar2jT9E/r0zqJ7M1zT8="},"0 against [1]: sites":{"shape":[3,13],"data":"AAAAAAAAAAAAAAAAAADwPwAAAAAAAABAAAAAAAAACEAAAAAAAAAQQAAAAAAAABRAAAAAAAAAGEAAAAAAAAAcQAAAAAAAACBAAAAAAAAAIkAAAAAAAAAkQAAAAAAAACZAAAAAAAAAKEDmFIDngPLeP2eWJlvSR9k/0m+Bg4oC9j+R0d5PU/ryvyekjwkWqOU/tH18UNACz79Du2sZ8w73P4OK9FzTM/S/KWfoRwugzb+RdW7OQQvSP6uEjBRUPNy/iCJaysMbzr8PE9E7VRTGPwWNdKH1C7g/AE78CBe4sD/+VAvyUsQAQGnqb1UUMgVArFRX4ixz1D+bGnVQC++XP8mGo+QmGgtAYHOR0U4KBUAIUbbv2bWSP6mzLPQfPpw/tUc3Zo8Sxj/Ue0xNlLGRP1V3vF5BuIQ/"},"limit 0":{"shape":[7],"data":"sIagRUZTk7/m3dSuYVfcP6+If0n3YL8/4qS9V1qMtr/jpL1XWoy2P3u7WPke29E/9msS5dFzxL8="}}},"heavy":true},"done":"","estimates":{"error":0.048349870212648687,"boundary_error":0.0016256243650668578},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,4207874390950709451,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0);
INSERT INTO "studies" VALUES('stopped',1,0,0,0,'{}','',0,0,0,3256284904435246206,'stopped',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0);
INSERT INTO "studies" VALUES('broken',1,1,0,0,'{"version":1,"state":{"seed":5566853812716575581,"size":100,"next":1},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','no such program',0,0,0,4494249937946875284,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0);
INSERT INTO "studies" VALUES('every kind µ',2,3,7,0,'{"version":1,"state":{"scramble":8101326239948081406,"next":1,"given":1},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,3,0,3642601683806739944,'paused',0.0,'{}','{}','{"hosts":{"lab":{"suspects":[[3,1799103719.5524418]],"bad_in_a_row":1}},"bad_in_a_row":1}','["(the server''s own)"]','{}','{}',0,0);
CREATE TABLE tokens (
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	expires_at DOUBLE DEFAULT '0' NOT NULL, 
	PRIMARY KEY (name), 
	UNIQUE (digest)
);
INSERT INTO "tokens" VALUES('alicealice','user','a835b7c3f35bc86ff7805b9b802ec850ade63343f62181c8a3aff327c6e1bc93',1.79910370387887978554e+09,0.0);
INSERT INTO "tokens" VALUES('bobbob','user','afaf76da0eb764754faab931a4930ad4164c8f764ffaa14d6a28d279d2b7a997',1.79910370389553928372e+09,4000000000.0);
INSERT INTO "tokens" VALUES('viewer','read-only','ef15479e66afe0ae86f68af368e3640e12577e53e7c6f92964f45773e30b7514',1.79910371946075654031e+09,0.0);
INSERT INTO "tokens" VALUES('cluster','worker','509ed3f1bf76d25cf8f74c207765a70a701d5c691d9f895e77e9e56147ceffab',1.79910371947361302381e+09,0.0);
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
INSERT INTO "trials" VALUES('aliceown',1,1,'measured','random','','','lab:10144','3ab6857e7af0480e9ccd66c6918e1dfa','{"a":0.603559499766,"b":0.687379004023}','{}','{"y":0.09220666450274598,"z":1.290938503789}',0,10144,30.0,1.79910370395358538628e+09,1.79910370396288061146e+09,'lab','5649b9a0 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('aliceown',2,1,'measured','random','','','lab:10144','38d4bb3583ca407bb74141197909047e','{"a":0.183586360399,"b":0.460832206799}','{}','{"y":0.013927242307058961,"z":0.6444185671980001}',0,10144,30.0,1.79910370397266101841e+09,1.79910370398029255869e+09,'lab','97c63d0f ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',1,1,'measured','optimizer','','','lab:10144','971feaf6bb834fd2aa4b16646f1c4f36','{"a":0.291480095251,"b":0.729235616937}','{}','{"y":0.0003515403928168019,"z":1.020715712188}',0,10144,30.0,1.7991037142643325329e+09,1.79910371427079534526e+09,'lab','660a01b0 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',2,1,'measured','optimizer','','','lab:10144','a5e9273ab3284248928f04ff467511d7','{"a":0.355973177569,"b":0.902033219515}','{}','{"y":0.011454826768293017,"z":1.258006397084}',0,10144,30.0,1.7991037143224902153e+09,1.79910371433013272285e+09,'lab','0ae978eb ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',3,1,'measured','optimizer','','','lab:10144','6e04748a43374020a5eb2db58db9bfb0','{"a":0.339680515035,"b":0.613864456722}','{}','{"y":0.0015745802231861793,"z":0.9535449717569999}',0,10144,30.0,1.79910371439545392993e+09,1.79910371440864872935e+09,'lab','9d2bd83c ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',4,1,'measured','optimizer','','','lab:10144','79938ca55da74829852ff809466de056','{"a":0.296920858394,"b":0.653520093468}','{}','{"y":0.000017685902708952928,"z":0.9504409518620001}',0,10144,30.0,1.7991037144790740013e+09,1.79910371448402333261e+09,'lab','de55d021 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',5,1,'measured','optimizer','','','lab:10144','3973f37aa9b540919313b9c37d46b161','{"a":0.305926823387,"b":0.679656080086}','{}','{"y":0.00007538741646031589,"z":0.9855829034729999}',0,10144,30.0,1.79910371457708549497e+09,1.79910371458225464818e+09,'lab','48ca19cb ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',6,1,'measured','optimizer','','','lab:10144','91422493ff0e49da8c5be3218ab547f9','{"a":0.299087901064,"b":0.6665432881}','{}','{"y":0.000020439189866046173,"z":0.9656311891639999}',0,10144,30.0,1.79910371467042827604e+09,1.7991037146832375526e+09,'lab','7124efe8 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',7,1,'measured','optimizer','','','lab:10144','bc2e812bddbd4aaba9190099a7b2157d','{"a":0.299835859534,"b":0.665075127103}','{}','{"y":0.000017960237402970862,"z":0.964910986637}',0,10144,30.0,1.79910371475046014779e+09,1.79910371475648093227e+09,'lab','ed011705 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',8,1,'measured','optimizer','','','lab:10144','dedc69d52bcd44e1be54ea771f777bb4','{"a":0.298715595923,"b":0.667683404619}','{}','{"y":0.00002263565119051185,"z":0.966399000542}',0,10144,30.0,1.79910371483057284361e+09,1799103714.835,'lab','f6ef1253 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',9,1,'measured','optimizer','','','lab:10144','e6c9f5d0ae62419d90f652c4988fe1aa','{"a":0.303607627994,"b":0.63880522474}','{}','{"y":0.00001528255031394404,"z":0.942412852734}',0,10144,30.0,1.79910371490704965591e+09,1.79910371491410970689e+09,'lab','66ddda96 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',10,1,'measured','optimizer','','','lab:10144','7ca6f0f117e8480daa6d37d813b121d5','{"a":0.300460190957,"b":0.644986580274}','{}','{"y":4.3075114144245235e-6,"z":0.945446771231}',0,10144,30.0,1.79910371498762702941e+09,1.79910371499067497252e+09,'lab','9d7b3c2c ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',11,1,'measured','optimizer','','','lab:10144','18add685f51d483687fa837ad87b9054','{"a":0.304073555035,"b":0.506630560723}','{}','{"y":0.0000925947974455782,"z":0.8107041157579999}',0,10144,30.0,1.79910371506896257396e+09,1.79910371507606124882e+09,'lab','91e81e30 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',12,1,'measured','optimizer','','','lab:10144','d06ff1c20ef4476faa34f3d19177e684','{"a":0.300247158516,"b":0.561219654626}','{}','{"y":2.3228482227032883e-6,"z":0.861466813142}',0,10144,30.0,1.79910371514952707296e+09,1.79910371515482020378e+09,'lab','1a41c7c7 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',1,1,'measured','nsga2','','','lab:10144','285ebb69787340b89a5b4318c23b29ed','{"a":0.363848661073,"b":0.105819983408}','{}','{"y":0.06371707500308135,"z":0.469668644481}',0,10144,30.0,1.79910371519057798389e+09,1.79910371519716763503e+09,'lab','5db19c16 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',2,1,'measured','nsga2','','','lab:10144','1374c4fad9ad42ddb1f92377a4d7a796','{"a":0.58414715901,"b":0.977010479197}','{}','{"y":0.1009425067199701,"z":1.561157638207}',0,10144,30.0,1799103715.20521,1.79910371521221137047e+09,'lab','175b68b2 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',3,1,'measured','nsga2','','','lab:10144','7a4e3e8e742846078ab7d05a99115c68','{"a":0.917484597303,"b":0.380695894361}','{}','{"y":0.38360028870920543,"z":1.298180491664}',0,10144,30.0,1.79910371522176742555e+09,1.79910371522817707059e+09,'lab','2c851292 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',4,1,'measured','nsga2','','','lab:10144','9c2e0f32b45e4c308a8a9b0d7cd8d3ba','{"a":0.134029492736,"b":0.501939184964}','{}','{"y":0.027638675265179657,"z":0.6359686777}',0,10144,30.0,1.79910371523432707782e+09,1.79910371524278736108e+09,'lab','22ba4a94 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',5,1,'measured','nsga2','','','lab:10144','06992ce3e30f454fb53dfe289aa90658','{"a":0.58414715901,"b":0.956954558888}','{}','{"y":0.09697458699945628,"z":1.541101717898}',0,10144,30.0,1.79910371525403451915e+09,1.79910371526088213919e+09,'lab','06ae1ce2 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',6,1,'measured','nsga2','','','lab:10144','166868d02a65445bb410c9a785cc2710','{"a":0.538027255169,"b":0.977010479197}','{}','{"y":0.07685987294980406,"z":1.515037734366}',0,10144,30.0,1.7991037152657394409e+09,1.79910371528079104418e+09,'lab','2f0edc94 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',7,1,'measured','nsga2','','','lab:10144','ce0d17840761485eae6417980bf3e488','{"a":0.364586567526,"b":0.452660007208}','{}','{"y":0.004642708575974607,"z":0.817246574734}',0,10144,30.0,1.79910371528927016254e+09,1799103715.29414,'lab','8b53b4b4 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',8,1,'measured','nsga2','','','lab:10144','c911ff2c827a4684abd50af2f6dd33fe','{"a":0.36143295417,"b":0.487600826134}','{}','{"y":0.003933615057287118,"z":0.849033780304}',0,10144,30.0,1.799103715298990488e+09,1.7991037153030555248e+09,'lab','1778be99 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',9,1,'measured','nsga2','','','lab:10144','a03b70ea99ce4bf58ba8f2a81431be6c','{"a":0.582000179526,"b":0.977010479197}','{}','{"y":0.0997269999992121,"z":1.559010658723}',0,10144,30.0,1799103715.3121,1.79910371531617331499e+09,'lab','ffe5d603 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',10,1,'measured','nsga2','','','lab:10144','7dbba0a315834ae59151f0764fc77110','{"a":0.584197624998,"b":1.0}','{}','{"y":0.10636829005450385,"z":1.584197624998}',0,10144,30.0,1.79910371532049846643e+09,1.79910371532733249664e+09,'lab','b2cfa383 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',1,1,'measured','nsga2','','','lab:10144','7e6248f09d48453f93dbf1d831e4e52a','{"a":0.861381026916,"b":0.136523824185}','{}','{"y":0.3612920646040635,"z":0.997904851101}',0,10144,30.0,1.79910371535760331158e+09,1.79910371537232160565e+09,'lab','988b433b ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',2,1,'measured','nsga2','','','lab:10144','e5bcc3d8076e432796be82d56e5b486b','{"a":0.167929728515,"b":0.533156259917}','{}','{"y":0.017462520398945833,"z":0.701085988432}',0,10144,30.0,1.79910371538112187389e+09,1799103715.39181,'lab','170e4c07 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',3,1,'measured','nsga2','','','lab:10144','c062c1e957ad4a59ac8801084e205491','{"a":0.437131277286,"b":0.445111742243}','{}','{"y":0.01938052517754862,"z":0.882243019529}',0,10144,30.0,1.7991037154003441334e+09,1.79910371540947604173e+09,'lab','bf3583c5 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',4,1,'measured','nsga2','','','lab:10144','747a79dca7e4432297220185909ee444','{"a":0.600003422238,"b":0.857376326807}','{}','{"y":0.09439013191175104,"z":1.457379749045}',0,10144,30.0,1.79910371541506052019e+09,1.79910371542243385312e+09,'lab','9837fc0e ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',5,1,'measured','nsga2','','','lab:10144','a39a9fb899f7415cbf95ab61b797832c','{"a":0.636052616872,"b":0.353217939846}','{}','{"y":0.11664034002748527,"z":0.989270556718}',0,10144,30.0,1.79910371543252062794e+09,1.79910371543968892094e+09,'lab','ff9b9c15 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',6,1,'measured','nsga2','','','lab:10144','24cc451e0adb4437aaae4835d0414321','{"a":0.437995633212,"b":0.483877082161}','{}','{"y":0.01922462739011937,"z":0.921872715373}',0,10144,30.0,1.79910371544863605499e+09,1.79910371545566749574e+09,'lab','47c2d865 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',7,1,'measured','nsga2','','','lab:10144','f274700febd344f0a10fd8f909acff28','{"a":0.595461749704,"b":0.518817901087}','{}','{"y":0.08734108066579752,"z":1.114279650791}',0,10144,30.0,1.79910371546437144281e+09,1.79910371547137355806e+09,'lab','af703c48 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',8,1,'measured','nsga2','','','lab:10144','1acc7f1942484625a825ebbd4df59ab1','{"a":0.592421377946,"b":0.445111742243}','{}','{"y":0.08608580024729619,"z":1.037533120189}',0,10144,30.0,1.79910371548069143296e+09,1.79910371548657822609e+09,'lab','df710858 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',9,1,'measured','nsga2','','','lab:10144','360ff1a55bae4771af19996de6e36722','{"a":0.167456938588,"b":0.892237444035}','{}','{"y":0.024861288343179272,"z":1.059694382623}',0,10144,30.0,1.79910371549644470213e+09,1.79910371550441169734e+09,'lab','4c920cbb ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',10,1,'measured','nsga2','','','lab:10144','87b4df18dba346a8b143ee2dcd7d44af','{"a":0.252418632,"b":0.533156259917}','{}','{"y":0.0022839503695756534,"z":0.785574891917}',0,10144,30.0,1799103715.50941,1.79910371551312589641e+09,'lab','ee893bba ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',11,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:10144','7db6228e4c564bcfbcd43e2d4bcf5ca2','{"a":0.251715361431,"b":0.533817327623}','{}','{"y":0.002350592001797456,"z":0.785532689054}',0,10144,30.0,1.79910371654403471947e+09,1.7991037165593698025e+09,'lab','46ce7247 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',12,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:10144','004308dac1e84e129022c94fcb18762e','{"a":0.252322823575,"b":0.533761692608}','{}','{"y":0.0022923634253987795,"z":0.786084516183}',0,10144,30.0,1.79910371663183665273e+09,1.79910371663776016233e+09,'lab','f6eda543 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',13,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:10144','fec5d27c55604a5da67faab2d17e2bd1','{"a":0.267331529657,"b":0.57925746304}','{}','{"y":0.001067414072057398,"z":0.846588992697}',0,10144,30.0,1.79910371670302557944e+09,1.79910371670849680899e+09,'lab','06408afd ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',14,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:10144','dab85c86ab3740b5a72c2888b903e2d4','{"a":0.280734174326,"b":0.608285003588}','{}','{"y":0.0003711767505268882,"z":0.889019177914}',0,10144,30.0,1.79910371676193714144e+09,1.79910371676871061324e+09,'lab','61838375 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',15,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:10144','c793048e46e5409c9088d53faecf9b18','{"a":0.297691373975,"b":0.648217067983}','{}','{"y":0.000010734847385063529,"z":0.9459084419580001}',0,10144,30.0,1.79910371683900022505e+09,1.79910371684869217876e+09,'lab','4f0c3602 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',16,1,'measured','nn-milp','','','lab:10144','aee9a43444694b6ab3d12948f539cd4a','{"a":0.441142216027,"b":0.749038435893}','{}','{"y":0.02041451831872904,"z":1.19018065192}',0,10144,30.0,1.79910371688688826554e+09,1.79910371689172220231e+09,'lab','84740345 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',1,1,'measured','cigar: case','','','lab:10144','d706bde86b724f7c81ab5cbdd65e5a72','{"a":0.300247158516,"b":0.561219654626}','{}','{"y":2.3228482227032883e-6,"z":0.861466813142}',0,10144,30.0,1.79910371692153501512e+09,1.79910371693249106399e+09,'lab','d16408f6 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',2,1,'measured','cigar','','','lab:10144','4f6a303657b24210842dad38982b50a2','{"a":0.183586360399,"b":0.460832206799}','{}','{"y":0.013927242307058961,"z":0.6444185671980001}',0,10144,30.0,1.79910371694036579134e+09,1.79910371694582295418e+09,'lab','c23327ca ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',3,1,'measured','cigar','','','lab:10144','380cf18091ef43bfa1de0b3b489c60b0','{"a":0.878347550937,"b":0.027642358575}','{}','{"y":0.441803240025983,"z":0.905989909512}',0,10144,30.0,1.79910371695649719237e+09,1.79910371696493268014e+09,'lab','1bdd8c8b ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',4,1,'measured','cigar','','','lab:10144','53f761b8679444d59f1bd1e1929f9de0','{"a":0.8361354456,"b":0.207281963775}','{}','{"y":0.3112273242056693,"z":1.043417409375}',0,10144,30.0,1.79910371697557806966e+09,1.79910371698538517955e+09,'lab','50480a5d ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',5,1,'measured','cigar','','','lab:10144','80f08e8b1a964d31a3b53c940802d837','{"a":0.909892627086,"b":0.507356034549}','{}','{"y":0.3720426828206777,"z":1.417248661635}',0,10144,30.0,1.79910371699082350729e+09,1.79910371700366592409e+09,'lab','8539f782 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',6,1,'measured','cigar','','','lab:10144','c8d874ec70f54476be21f913d165e46d','{"a":0.83460798057,"b":0.550764112551}','{}','{"y":0.28581156950199055,"z":1.385372093121}',0,10144,30.0,1.79910371701349043843e+09,1.79910371702116489412e+09,'lab','05910fe6 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',7,1,'measured','cigar','','','lab:10144','0fa37dbdb6ec4f30a44c989819ee0262','{"a":0.180279177167,"b":0.184654127012}','{}','{"y":0.04409353257032579,"z":0.36493330417900005}',0,10144,30.0,1.79910371702602648732e+09,1.79910371703216266639e+09,'lab','e59fa8c8 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',8,1,'measured','cigar','','','lab:10144','cd2a344ed9054b3e93b6d7c7f4b2cea4','{"a":0.183586360399,"b":0.511565327943}','{}','{"y":0.013613298696338708,"z":0.695151688342}',0,10144,30.0,1.7991037170364952087e+09,1.79910371704023957246e+09,'lab','13e4fb8c ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',9,1,'measured','cigar: case','','','lab:10144','2ba9e594a15c476cb839c1b680ca22b7','{"a":0.300460190957,"b":0.644986580274}','{}','{"y":4.3075114144245235e-6,"z":0.945446771231}',0,10144,30.0,1.79910371704480481153e+09,1.79910371704785966876e+09,'lab','c9a3fcf5 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',10,1,'measured','cigar','','','lab:10144','5637fb6643b0459e96481536401e791e','{"a":0.212325805582,"b":0.544077211646}','{}','{"y":0.007696544736514675,"z":0.756403017228}',0,10144,30.0,1.7991037170543906689e+09,1.79910371706491398809e+09,'lab','33bc0b61 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',1,1,'measured','rrcf warm-up','','','lab:10144','df0c52b7da0646d085090fe7a35d27b8','{"a":0.603559499766,"b":0.687379004023}','{}','{"y":0.09220666450274598,"z":1.290938503789}',0,10144,30.0,1.79910371709119248388e+09,1.79910371710788798333e+09,'lab','2167e2de ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',2,1,'measured','rrcf warm-up','','','lab:10144','d794358a8ae44657b475f8af2449f49e','{"a":0.183586360399,"b":0.460832206799}','{}','{"y":0.013927242307058961,"z":0.6444185671980001}',0,10144,30.0,1.79910371711645984647e+09,1.79910371712388205528e+09,'lab','3c6dbf5e ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',3,1,'measured','rrcf warm-up','','','lab:10144','b4593f4ed973441a8610fb0bdffa06b9','{"a":0.878347550937,"b":0.027642358575}','{}','{"y":0.441803240025983,"z":0.905989909512}',0,10144,30.0,1.79910371713400888448e+09,1.79910371714260315894e+09,'lab','f679d6ba ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',4,1,'measured','rrcf warm-up','','','lab:10144','e0679901bee34e7fa8423bce3d519f1d','{"a":0.8361354456,"b":0.207281963775}','{}','{"y":0.3112273242056693,"z":1.043417409375}',0,10144,30.0,1.79910371714964985841e+09,1.79910371716166615479e+09,'lab','e14ec9b8 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',5,1,'measured','rrcf','','','lab:10144','ef60a3a1c14549dfbf2c129dee8a7531','{"a":0.620396667573,"b":0.671330559956}','{}','{"y":0.10267991283230818,"z":1.291727227529}',0,10144,30.0,1.79910371717940020556e+09,1.79910371718790221221e+09,'lab','a34dc7d7 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',6,1,'measured','rrcf','','','lab:10144','9fd6b2fefb894371899b8c56db8c1aad','{"a":0.226947461816,"b":0.507617499292}','{}','{"y":0.005409511476629713,"z":0.734564961108}',0,10144,30.0,1.79910371719253325459e+09,1.79910371720052266126e+09,'lab','ed10d6bb ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',7,1,'measured','rrcf','','','lab:10144','14b6126e089f4d70b7c575dbd7cae7b0','{"a":0.798385306848,"b":0.075295341359}','{}','{"y":0.3241862516333819,"z":0.873680648207}',0,10144,30.0,1.79910371720852303506e+09,1.79910371721219611166e+09,'lab','dbd4c464 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',8,1,'measured','rrcf','','','lab:10144','36da16058329430aa8ced04304b71b34','{"a":0.1529672586,"b":0.49046758828}','{}','{"y":0.021762563431838716,"z":0.64343484688}',0,10144,30.0,1.79910371724054217335e+09,1.79910371724341130259e+09,'lab','a3acfbee ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',1,1,'measured','first design','','','lab:10144','0e2132444f4042b8863e44c1b04f4413','{"a":0.480452830344,"b":0.661830626102}','{}','{"y":0.03257783950943571,"z":1.142283456446}',0,10144,30.0,1.79910371728685092923e+09,1.799103717310816288e+09,'lab','0cb1c3f0 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',2,1,'measured','first design','','','lab:10144','5479e15d85e94229b1f6f7534cc099f7','{"a":0.842511618098,"b":0.077436288584}','{}','{"y":0.36888762761480176,"z":0.919947906682}',0,10144,30.0,1.7991037173312468528e+09,1.79910371735181665421e+09,'lab','9cc3509c ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',3,1,'measured','first design','','','lab:10144','456a403cd14a4519a9e36bc2c55502e0','{"a":0.739523021928,"b":0.779646310797}','{}','{"y":0.19422202022982535,"z":1.519169332725}',0,10144,30.0,1.79910371736557292941e+09,1.79910371737604260445e+09,'lab','9dbbf1ec ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',4,1,'measured','first design','','','lab:10144','d5eca3569fe2405ab0d1be4a7a057361','{"a":0.07796112024,"b":0.44362712046}','{}','{"y":0.04989918777879388,"z":0.5215882407}',0,10144,30.0,1.79910371739292621615e+09,1.79910371741064929957e+09,'lab','ef30a2aa ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',5,1,'measured','first design','','','lab:10144','39954c613b554d9d8683222cfde3547b','{"a":0.217119992314,"b":0.935463036701}','{}','{"y":0.0195333229540102,"z":1.1525830290149999}',0,10144,30.0,1.79910371742663669587e+09,1.79910371743384909625e+09,'lab','3d0618fd ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',6,1,'measured','first design','','','lab:10144','a1db87131ea14047b2d9a334fc652d3a','{"a":0.546183683458,"b":0.320240784291}','{}','{"y":0.06673185047070877,"z":0.866424467749}',0,10144,30.0,1.7991037174433331489e+09,1.79910371745393848422e+09,'lab','ba15bdb8 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',7,1,'measured','first design','','','lab:10144','74f0df5e628f40c6b3b841a3d86f482b','{"a":0.892905114611,"b":0.520614621175}','{}','{"y":0.35157619061951506,"z":1.413519735786}',0,10144,30.0,1.79910371746941399571e+09,1.79910371747912502292e+09,'lab','62500aac ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',8,1,'measured','first design','','','lab:10144','6357cbb585e4495da96e06cb3b4f7d44','{"a":0.282994115545,"b":0.171762617479}','{}','{"y":0.03392008569171052,"z":0.454756733024}',0,10144,30.0,1.79910371749147510525e+09,1.79910371750847458832e+09,'lab','1207d6e2 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',9,1,'measured','refinement','','','lab:10144','298c4f8307f04a5383e395a2318d40dc','{"a":0.113436559793,"b":0.760609533545}','{}','{"y":0.03547132103172851,"z":0.8740460933380001}',0,10144,30.0,1.79910371908436608314e+09,1.79910371910098552698e+09,'lab','ff9c6f84 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',10,1,'measured','refinement','','','lab:10144','a62bf3ea1b834ff8b69e113e45166aaf','{"a":0.037135848459,"b":0.865659976229}','{}','{"y":0.07407842426263403,"z":0.902795824688}',0,10144,30.0,1.79910371914490556715e+09,1.79910371915909790994e+09,'lab','8adeed02 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',11,1,'measured','refinement','','','lab:10144','8dc7d424502f4e32aacab677289018e7','{"a":0.321130398773,"b":0.578289604411}','{}','{"y":0.0004467159149050556,"z":0.899420003184}',0,10144,30.0,1.79910371919879364969e+09,1.79910371920281505586e+09,'lab','fec7c6ce ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',12,1,'measured','refinement','','','lab:10144','3f98dac6801f4550a5173eb818c57575','{"a":0.731402681023,"b":0.030497789904}','{}','{"y":0.29130001714105114,"z":0.761900470927}',0,10144,30.0,1.79910371924082589144e+09,1.79910371924864649767e+09,'lab','dd35d0d0 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',13,1,'measured','refinement','','','lab:10144','a74d2150321c472cb000035ecbd0e91e','{"a":0.669490479007,"b":0.233241294418}','{}','{"y":0.1546166782639094,"z":0.902731773425}',0,10144,30.0,1.7991037192744340897e+09,1.79910371928671455376e+09,'lab','987b6976 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('map',14,1,'measured','refinement','','','lab:10144','222b5695a4d84d25ab681b5b2c732d25','{"a":0.478604617268,"b":0.934610398076}','{}','{"y":0.044435573141060516,"z":1.413215015344}',0,10144,30.0,1.79910371933236432071e+09,1.79910371934279823304e+09,'lab','3caff0a1 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('broken',1,1,'queued','lhs','','','lab:10144','','{"a":0.296609874127,"b":0.757752631839}','{}','{}',0,10144,30.0,1.79910371944302678107e+09,NULL,'lab','20351caa ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',1,1,'measured','sobol','','','lab:10144','eb8a7c1a7e6648799038b41f50aa1af2','{"w":4.684928366027e-6,"l":1.6e-6,"fingers":1,"load":1200.0,"flavour":"hvt","trim":"1011","filter":"C(in 0)=8.600812755525; R(n1 0)=600"}','{}','{"cold.gain":2.5,"cold.mode":"fast","cold.stable":true,"hot.gain":2,"hot.pm":null}',0,10144,30.0,1.79910371952904248231e+09,1.79910371953659605978e+09,'lab','30284fc1 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',2,1,'measured','sobol','','','lab:10144','eb8a7c1a7e6648799038b41f50aa1af2','{"w":0.00003396145482399,"l":8e-7,"fingers":11,"load":600,"flavour":"lvt","trim":"0100","filter":"C(in in)=2.457674704492; C(in 0)=5"}','{"w":0.00002}','{"cold.gain":2.5,"cold.mode":"fast","cold.stable":true,"hot.gain":2,"hot.pm":null}',0,10144,30.0,1.79910371952905130382e+09,1799103719.54305,'lab','30284fc1 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',3,1,'failed','sobol','diverged','step too small
at t = 1e-9','lab:10144','eb8a7c1a7e6648799038b41f50aa1af2','{"w":0.0001309704618113,"l":2e-6,"fingers":5,"load":1200.0,"flavour":"lvt","trim":"0000","filter":"R(in 0)=600; C(n1 0)=8.634896710515"}','{}','{}',0,10144,30.0,1.79910371952905416481e+09,1.79910371955234360693e+09,'lab','30284fc1 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',4,1,'withdrawn','sobol','withdrawn by hand','','lab:10144','eb8a7c1a7e6648799038b41f50aa1af2','{"w":1.262344636153e-6,"l":4e-7,"fingers":15,"load":600,"flavour":"hvt","trim":"1111","filter":"R(in n1)=600; C(in 0)=5"}','{}','{"cold.gain":2.5,"cold.mode":"fast","cold.stable":true,"hot.gain":2,"hot.pm":null}',0,10144,30.0,1.7991037195290565491e+09,1.79910371953712987895e+09,'lab','30284fc1 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',5,1,'lost','sobol','its host went away','','lab:10144','','{"w":0.0001248422101507,"l":4e-7,"fingers":5,"load":600,"flavour":"hvt","trim":"0100","filter":"R(in n1)=10; R(in 0)=10"}','{}','{}',5,10144,30.0,1.79910371965059447292e+09,NULL,'lab','c4e6b301 443a7f09 8ab5d925 2b02764c 1f7867dd ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',6,1,'measured','imported','','','','','{"w":1,"l":1.6e-6,"fingers":1,"load":1200.0,"flavour":"hvt","trim":"1011","filter":"C(in 0)=8.600812755525; R(n1 0)=600"}','{}','{"cold.gain":2.5,"cold.mode":"fast","cold.stable":true,"hot.gain":2}',0,0,0.0,NULL,1.79910371966409039497e+09,'','',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',7,1,'failed','imported','did not converge','','','','{"w":0.00003,"l":1.6e-6,"fingers":1,"load":1200.0,"flavour":"hvt","trim":"1011","filter":"C(in 0)=8.600812755525; R(n1 0)=600"}','{}','{}',0,0,0.0,NULL,1.79910371966409039497e+09,'','',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',8,2,'running','sobol','','','lab:ask','5a1f9ed5a4db4d0da30d54f8646b41ed','{"w":8.733302891104e-6,"l":2e-6,"fingers":7,"load":600,"flavour":"hvt","trim":"1011","filter":"C(in in)=5.385961540043; C(in 0)=5"}','{}','{}',0,0,10000000.0,1.79910371971694922448e+09,NULL,'','11a1e784 ',0,0,0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',9,2,'queued','by hand','','','','','{"w":0.00005,"l":1.6e-6,"fingers":1,"load":1200.0,"flavour":"hvt","trim":"1011","filter":"C(in 0)=8.600812755525; R(n1 0)=600"}','{}','{}',0,0,0.0,NULL,NULL,'','',0,0,0,0,0,0,0);
CREATE TABLE users (
	name TEXT NOT NULL, 
	max_studies BIGINT NOT NULL, 
	max_bytes BIGINT NOT NULL, 
	max_proposer_seconds DOUBLE NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "users" VALUES('alice',5,107374182400,0.0,1.79910370387887978554e+09);
INSERT INTO "users" VALUES('bob',1000,107374182400,0.0,1.79910370389553928372e+09);
CREATE TABLE views (
	study TEXT NOT NULL, 
	source BIGINT NOT NULL, 
	last BIGINT NOT NULL, 
	PRIMARY KEY (study, source), 
	FOREIGN KEY(study) REFERENCES studies (name), 
	FOREIGN KEY(source) REFERENCES sources (id)
);
INSERT INTO "views" VALUES('auto',1573556259313747127,6);
INSERT INTO "views" VALUES('cigar',1573556259313747127,6);
INSERT INTO "views" VALUES('cigar',3636671732395062860,12);
CREATE INDEX ix_sources_base ON sources (base);
CREATE INDEX ix_events_by_name ON events (name, id);
CREATE INDEX ix_events_by_owner ON events (owner, id);
CREATE INDEX ix_trials_by_version ON trials (study, version) WHERE version > 0;
CREATE INDEX ix_runs_by_version ON runs (study, version) WHERE version > 0;
CREATE INDEX ix_files_by_run ON files (study, trial, run, id);
CREATE INDEX ix_kept_trials_by_kind ON kept_trials (source, is_case, number);
CREATE INDEX ix_views_source ON views (source);
COMMIT;
