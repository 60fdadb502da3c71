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
INSERT INTO "events" VALUES(1,1.79910264926521301274e+09,'(the server''s own)','','study','single runs','created','');
INSERT INTO "events" VALUES(2,1.79910265119927406315e+09,'(the server''s own)','alice','token','alicealice','created','role user');
INSERT INTO "events" VALUES(3,1.79910265120871043203e+09,'(the server''s own)','bob','token','bobbob','created','role user');
INSERT INTO "events" VALUES(4,1.79910265121819090846e+09,'(the server''s own)','alice','user','alice','limited','max_studies 5');
INSERT INTO "events" VALUES(5,1.79910265122867703444e+09,'(the server''s own)','alice','study','aliceown','created','');
INSERT INTO "events" VALUES(6,1.79910265128400373457e+09,'(the server''s own)','alice','study','aliceown','shared','with bob, role worker');
INSERT INTO "events" VALUES(7,1.79910265130768322943e+09,'(the server''s own)','','study','earlier','created','');
INSERT INTO "events" VALUES(8,1.79910265140716123582e+09,'(the server''s own)','','study','earlier','deleted','');
INSERT INTO "events" VALUES(9,1.79910265141741466518e+09,'(the server''s own)','','study','auto','created','');
INSERT INTO "events" VALUES(10,1.79910266086018443107e+09,'(the server''s own)','','study','nsga2','created','');
INSERT INTO "events" VALUES(11,1.79910266104518747325e+09,'(the server''s own)','','study','dispatch','created','');
INSERT INTO "events" VALUES(12,1.79910266249111557004e+09,'(the server''s own)','','study','cigar','created','');
INSERT INTO "events" VALUES(13,1.79910266270458364485e+09,'(the server''s own)','','study','rrcf','created','');
INSERT INTO "events" VALUES(14,1.79910266283709740641e+09,'(the server''s own)','','study','map','created','');
INSERT INTO "events" VALUES(15,1.79910266480110383035e+09,'(the server''s own)','','study','stopped','created','');
INSERT INTO "events" VALUES(16,1.79910266482164168358e+09,'(the server''s own)','','study','stopped','stopped','');
INSERT INTO "events" VALUES(17,1.79910266483346486087e+09,'(the server''s own)','','study','broken','created','');
INSERT INTO "events" VALUES(18,1.79910266487591099732e+09,'(the server''s own)','','token','viewer','created','role read-only');
INSERT INTO "events" VALUES(19,1.79910266488432502747e+09,'(the server''s own)','','token','cluster','created','role worker');
INSERT INTO "events" VALUES(20,1.79910266489718866349e+09,'(the server''s own)','','study','every kind µ','created','');
INSERT INTO "events" VALUES(21,1.79910266496908831596e+09,'(the server''s own)','','study','every kind µ','withdrew','1 trial: 4');
INSERT INTO "events" VALUES(22,1.7991026650615820885e+09,'(the server''s own)','','study','every kind µ','imported','trials 6 to 7');
INSERT INTO "events" VALUES(23,1.79910266507656598083e+09,'(the server''s own)','','study','every kind µ','revised','require: ["gain >= 1","w / l <= 1000"] -> ["gain >= 1.5"]');
INSERT INTO "events" VALUES(24,1.79910266510903048514e+09,'(the server''s own)','','study','every kind µ','queued','trial 9');
INSERT INTO "events" VALUES(25,1.79910266512023496628e+09,'(the server''s own)','','study','every kind µ','capped','to 3');
INSERT INTO "events" VALUES(26,1.79910266512417697901e+09,'(the server''s own)','','study','every kind µ','paused','');
CREATE TABLE file_chunks (
	file BIGINT NOT NULL, 
	number INTEGER NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (file, number), 
	FOREIGN KEY(file) REFERENCES files (id)
);
INSERT INTO "file_chunks" VALUES(221093644929385709,0,X'6761696E0A302E353234363633303037383138333939390A');
INSERT INTO "file_chunks" VALUES(39656009786138168,0,X'6761696E0A302E353234363633303037383138333939390A');
INSERT INTO "file_chunks" VALUES(207026915142871818,0,X'6761696E0A302E34373231393637303730333635353939370A');
INSERT INTO "file_chunks" VALUES(233798384419162018,0,X'6761696E0A302E34373231393637303730333635353939370A');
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
INSERT INTO "files" VALUES(221093644929385709,'single runs',1,2001000001,24,'b66901f472d74f4f959f6c716c79cb7a','ac.csv','df1b2c721fb4c0235a36ef493273142cfbefaae8ce6b92cc2030d1e1f5e5720f',1,1);
INSERT INTO "files" VALUES(39656009786138168,'single runs',1,2001000002,24,'718f37179c034e10ba15735b0eca4a85','ac.csv','df1b2c721fb4c0235a36ef493273142cfbefaae8ce6b92cc2030d1e1f5e5720f',1,1);
INSERT INTO "files" VALUES(207026915142871818,'single runs',1,2001000003,25,'0e393887f8a043fcb86ea253c006c79b','ac.csv','40ffca8edfa7ccd752696bddf3a0877c6758fe78e37f8450cffca1b0ffd06982',1,1);
INSERT INTO "files" VALUES(233798384419162018,'single runs',1,2001000004,25,'1d5162accc284fd295f9f3b42b5fe306','ac.csv','40ffca8edfa7ccd752696bddf3a0877c6758fe78e37f8450cffca1b0ffd06982',1,1);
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
INSERT INTO "kept_trials" VALUES(1814392830301488826,1,1,1,'{"a":0.291479448788,"b":0.729234985076}','{"y":0.00035154595346095015,"z":1.020714433864}');
INSERT INTO "kept_trials" VALUES(1814392830301488826,2,2,0,'{"a":0.677016030066,"b":0.439602952451}','{"y":0.1428029764083961,"z":1.116618982517}');
INSERT INTO "kept_trials" VALUES(1814392830301488826,3,3,0,'{"a":0.851414868608,"b":0.896006738767}','{"y":0.31173561986364107,"z":1.747421607375}');
INSERT INTO "kept_trials" VALUES(1814392830301488826,4,4,0,'{"a":0.243055025116,"b":0.184666153975}','{"y":0.032999740429997336,"z":0.427721179091}');
INSERT INTO "kept_trials" VALUES(1814392830301488826,5,5,0,'{"a":0.013346774504,"b":0.780799149536}','{"y":0.08323859876712213,"z":0.7941459240400001}');
INSERT INTO "kept_trials" VALUES(1814392830301488826,6,6,0,'{"a":0.893130792305,"b":0.053779993206}','{"y":0.4408206160370041,"z":0.946910785511}');
INSERT INTO "kept_trials" VALUES(2725445024865826966,1,1,1,'{"a":0.291480095251,"b":0.729235616937}','{"y":0.0003515403928168019,"z":1.020715712188}');
INSERT INTO "kept_trials" VALUES(2725445024865826966,2,2,0,'{"a":0.355973177569,"b":0.902033219515}','{"y":0.011454826768293017,"z":1.258006397084}');
INSERT INTO "kept_trials" VALUES(2725445024865826966,3,3,0,'{"a":0.339680515035,"b":0.613864456722}','{"y":0.0015745802231861793,"z":0.9535449717569999}');
INSERT INTO "kept_trials" VALUES(2725445024865826966,4,4,1,'{"a":0.296920858394,"b":0.653520093468}','{"y":0.000017685902708952928,"z":0.9504409518620001}');
INSERT INTO "kept_trials" VALUES(2725445024865826966,5,5,0,'{"a":0.305926823387,"b":0.679656080086}','{"y":0.00007538741646031589,"z":0.9855829034729999}');
INSERT INTO "kept_trials" VALUES(2725445024865826966,6,6,0,'{"a":0.299087901064,"b":0.6665432881}','{"y":0.000020439189866046173,"z":0.9656311891639999}');
INSERT INTO "kept_trials" VALUES(2725445024865826966,7,7,0,'{"a":0.299835859534,"b":0.665075127103}','{"y":0.000017960237402970862,"z":0.964910986637}');
INSERT INTO "kept_trials" VALUES(2725445024865826966,8,8,0,'{"a":0.298715595923,"b":0.667683404619}','{"y":0.00002263565119051185,"z":0.966399000542}');
INSERT INTO "kept_trials" VALUES(2725445024865826966,9,9,1,'{"a":0.303607627994,"b":0.63880522474}','{"y":0.00001528255031394404,"z":0.942412852734}');
INSERT INTO "kept_trials" VALUES(2725445024865826966,10,10,1,'{"a":0.300460190957,"b":0.644986580274}','{"y":4.3075114144245235e-6,"z":0.945446771231}');
INSERT INTO "kept_trials" VALUES(2725445024865826966,11,11,0,'{"a":0.304073555035,"b":0.506630560723}','{"y":0.0000925947974455782,"z":0.8107041157579999}');
INSERT INTO "kept_trials" VALUES(2725445024865826966,12,12,1,'{"a":0.300247158516,"b":0.561219654626}','{"y":2.3228482227032883e-6,"z":0.861466813142}');
INSERT INTO "kept_trials" VALUES(1052186936656087059,1,1,1,'{"a":0.300247158516,"b":0.561219654626}','{"y":2.3228482227032883e-6,"z":0.861466813142}');
INSERT INTO "kept_trials" VALUES(1052186936656087059,2,2,0,'{"a":0.183586360399,"b":0.460832206799}','{"y":0.013927242307058961,"z":0.6444185671980001}');
INSERT INTO "kept_trials" VALUES(1052186936656087059,3,3,0,'{"a":0.878347550937,"b":0.027642358575}','{"y":0.441803240025983,"z":0.905989909512}');
INSERT INTO "kept_trials" VALUES(1052186936656087059,4,4,0,'{"a":0.8361354456,"b":0.207281963775}','{"y":0.3112273242056693,"z":1.043417409375}');
INSERT INTO "kept_trials" VALUES(1052186936656087059,5,5,0,'{"a":0.909892627086,"b":0.507356034549}','{"y":0.3720426828206777,"z":1.417248661635}');
INSERT INTO "kept_trials" VALUES(1052186936656087059,6,6,0,'{"a":0.83460798057,"b":0.550764112551}','{"y":0.28581156950199055,"z":1.385372093121}');
INSERT INTO "kept_trials" VALUES(1052186936656087059,7,7,0,'{"a":0.180279177167,"b":0.184654127012}','{"y":0.04409353257032579,"z":0.36493330417900005}');
INSERT INTO "kept_trials" VALUES(1052186936656087059,8,8,0,'{"a":0.183586360399,"b":0.511565327943}','{"y":0.013613298696338708,"z":0.695151688342}');
INSERT INTO "kept_trials" VALUES(1052186936656087059,9,9,0,'{"a":0.300460190957,"b":0.644986580274}','{"y":4.3075114144245235e-6,"z":0.945446771231}');
INSERT INTO "kept_trials" VALUES(1052186936656087059,10,10,0,'{"a":0.212325805582,"b":0.544077211646}','{"y":0.007696544736514675,"z":0.756403017228}');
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
INSERT INTO "revisions" VALUES('single runs',1,'{"budget":3,"seed":1,"replicates":1,"require":["gain >= 0.1"],"minimize":[],"maximize":["slew"],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"corner_axes":{"vdd":[1.8,1.62],"temp":[27,125]},"benches":{"ac":{},"tran":{"cost":20.0,"only_if":"gain >= 0.1"}},"metrics":{},"method":{"name":"sobol"}}','{}','{}',1.79910264926515936845e+09);
INSERT INTO "revisions" VALUES('aliceown',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"random"}}','{}','{}',1.79910265122863030433e+09);
INSERT INTO "revisions" VALUES('auto',1,'{"budget":100,"seed":1,"replicates":1,"cases":"bowls","require":["z >= 0.4"],"minimize":["y"],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"auto"}}','{}','{}',1.79910265141737532612e+09);
INSERT INTO "revisions" VALUES('nsga2',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":["y"],"maximize":["z"],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"nsga2","population":4}}','{}','{}',1.79910266086013245585e+09);
INSERT INTO "revisions" VALUES('dispatch',1,'{"budget":100,"seed":1,"replicates":1,"require":["y <= 1e-9","z >= 0.4"],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"dispatch"}}','{}','{}',1.79910266104513192177e+09);
INSERT INTO "revisions" VALUES('cigar',1,'{"budget":100,"seed":1,"replicates":1,"cases":"bowls","require":[],"minimize":["y"],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"cigar","population":4}}','{}','{}',1.79910266249106407161e+09);
INSERT INTO "revisions" VALUES('rrcf',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"rrcf","warm_up":4,"batch":3}}','{}','{}',1.79910266270453786854e+09);
INSERT INTO "revisions" VALUES('map',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":"z >= 0.9","parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"auto"}}','{}','{}',1.79910266283702206606e+09);
INSERT INTO "revisions" VALUES('stopped',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"random"}}','{}','{}',1.79910266480105566978e+09);
INSERT INTO "revisions" VALUES('broken',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"lhs"}}','{}','{}',1.79910266483341860777e+09);
INSERT INTO "revisions" VALUES('every kind µ',1,'{"budget":20,"seed":1,"replicates":2,"require":["gain >= 1","w / l <= 1000"],"minimize":["area"],"maximize":[],"map":null,"parameters":{"w":{"low":1e-6,"high":0.0002,"log":true},"l":{"low":2e-7,"high":2e-6,"step":2e-7,"start":1e-6},"fingers":{"low":1,"high":16,"step":1},"load":{"values":[600,1200.0]},"flavour":{"categories":["lvt","hvt"]},"trim":{"bits":4},"filter":{"network":{"nodes":4,"max_parts":3,"fixed":["in","0"],"parts":{"C":{"low":1.0,"high":9.0,"terminals":2},"R":{"values":[10,600],"terminals":2}},"seeds":[]}}},"corners":{"cold":{"vdd":1.98},"hot":{"vdd":1.62}},"metrics":{"area":"w * l * fingers"},"method":{"name":"sobol"}}','{"solver":"2.1"}','{"fingers":4}',1.79910266489714169499e+09);
INSERT INTO "revisions" VALUES('every kind µ',2,'{"budget":20,"seed":1,"replicates":2,"require":["gain >= 1.5"],"minimize":["area"],"maximize":[],"map":null,"parameters":{"w":{"low":1e-6,"high":0.0002,"log":true},"l":{"low":2e-7,"high":2e-6,"step":2e-7,"start":1e-6},"fingers":{"low":1,"high":16,"step":1},"load":{"values":[600,1200.0]},"flavour":{"categories":["lvt","hvt"]},"trim":{"bits":4},"filter":{"network":{"nodes":4,"max_parts":3,"fixed":["in","0"],"parts":{"C":{"low":1.0,"high":9.0,"terminals":2},"R":{"values":[10,600],"terminals":2}},"seeds":[]}}},"corners":{"cold":{"vdd":1.98},"hot":{"vdd":1.62}},"metrics":{"area":"w * l * fingers"},"method":{"name":"sobol"}}','{"solver":"2.1"}','{"fingers":4}',1.79910266507648324962e+09);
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
	lease_seconds DOUBLE NOT NULL, 
	leased_at DOUBLE, 
	finished_at DOUBLE, 
	version BIGINT NOT NULL, 
	PRIMARY KEY (study, id), 
	FOREIGN KEY(study) REFERENCES studies (name)
);
INSERT INTO "runs" VALUES('single runs',2001000001,'ac','vdd1_temp1','',1,0,24612,'measured','','','lab:24612','b66901f472d74f4f959f6c716c79cb7a','lab','84cd5e32 ','{}','{"gain":0.5246630078183999}',30.0,1.79910265084477210043e+09,1799102650.87122,0);
INSERT INTO "runs" VALUES('single runs',2001000002,'ac','vdd1_temp2','',1,0,24612,'measured','','','lab:24612','718f37179c034e10ba15735b0eca4a85','lab','26db2ebc ','{}','{"gain":0.5246630078183999}',30.0,1.79910265090550398827e+09,1.79910265091168761249e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000003,'ac','vdd2_temp1','',1,0,24612,'measured','','','lab:24612','0e393887f8a043fcb86ea253c006c79b','lab','c5cd1ca2 ','{}','{"gain":0.47219670703655997}',30.0,1.79910265092723393445e+09,1.79910265093466758732e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000004,'ac','vdd2_temp2','',1,0,24612,'measured','','','lab:24612','1d5162accc284fd295f9f3b42b5fe306','lab','064a9d27 ','{}','{"gain":0.47219670703655997}',30.0,1.79910265094731569284e+09,1.79910265095183753963e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000005,'tran','vdd1_temp1','',1,0,24612,'measured','','','lab:24612','1656a4bf70d14fbd9b4e60ae619648eb','lab','0685fd8c ','{}','{"slew":1.3126229731368002}',30.0,1.79910265096819257739e+09,1.79910265097734355923e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000006,'tran','vdd1_temp2','',1,0,24612,'measured','','','lab:24612','03493827214446cf956a9cae85e171fd','lab','f4a67265 ','{}','{"slew":1.3126229731368002}',30.0,1.79910265098559165003e+09,1.79910265099003434177e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000007,'tran','vdd2_temp1','',1,0,24612,'measured','','','lab:24612','c3fb2173b9d44eb2970591d217f4f6e1','lab','fd643c48 ','{}','{"slew":1.18136067582312}',30.0,1.79910265099994492532e+09,1.79910265100438070294e+09,0);
INSERT INTO "runs" VALUES('single runs',2001000008,'tran','vdd2_temp2','',1,0,24612,'measured','','','lab:24612','7c95715347ed49baaf33663a28672fb8','lab','cd931b7b ','{}','{"slew":1.18136067582312}',30.0,1.79910265101221776007e+09,1.7991026510196242332e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000001,'ac','vdd1_temp1','',1,0,24612,'measured','','','lab:24612','b8cdf303770443d3905ad7d27cee3802','lab','cede1fc3 ','{}','{"gain":1.2186288541188}',30.0,1.79910265103192520139e+09,1.79910265103962826735e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000002,'ac','vdd1_temp2','',1,0,24612,'measured','','','lab:24612','afc6a1c3189f482bbd41824bf384840b','lab','313b2a19 ','{}','{"gain":1.2186288541188}',30.0,1.79910265104311132425e+09,1.7991026510599205494e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000003,'ac','vdd2_temp1','',1,0,24612,'measured','','','lab:24612','c609223eda77488aa084d11eb70a513e','lab','2858630f ','{}','{"gain":1.09676596870692}',30.0,1.79910265106907081601e+09,1.79910265107746934892e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000004,'ac','vdd2_temp2','',1,0,24612,'measured','','','lab:24612','4a7e85e6f5eb4e1c89820050812b66cd','lab','4a670d86 ','{}','{"gain":1.09676596870692}',30.0,1.79910265108414721491e+09,1.79910265108968377111e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000005,'tran','vdd1_temp1','',1,0,24612,'measured','','','lab:24612','d75a8c4fbc984c659ba95c1e72ae4506','lab','bd20a46d ','{}','{"slew":0.7912853144118001}',30.0,1.79910265109696650498e+09,1.79910265110422253609e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000006,'tran','vdd1_temp2','',1,0,24612,'measured','','','lab:24612','1b89093ce680452da7f84e76ae0a481c','lab','1dda2e46 ','{}','{"slew":0.7912853144118001}',30.0,1.79910265111163663858e+09,1.79910265112038135525e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000007,'tran','vdd2_temp1','',1,0,24612,'measured','','','lab:24612','b978ad2b30c045f1a1474ffac12e7070','lab','9a3c3df6 ','{}','{"slew":0.71215678297062}',30.0,1.79910265112419581407e+09,1.7991026511324555874e+09,0);
INSERT INTO "runs" VALUES('single runs',2002000008,'tran','vdd2_temp2','',1,0,24612,'measured','','','lab:24612','5aa5ba520b5d43f29b8b1798d67f7657','lab','8f6d5e14 ','{}','{"slew":0.71215678297062}',30.0,1.79910265113974356652e+09,1.79910265114404249188e+09,0);
INSERT INTO "runs" VALUES('single runs',2003000001,'ac','vdd2_temp1','',1,0,24612,'measured','','','lab:24612','1bfd0d1388524da8b790520690f75ada','lab','9b1d7f58 ','{}','{"gain":0.47219670703655997}',30.0,1.79910265115723371504e+09,1.79910265116848158833e+09,0);
INSERT INTO "runs" VALUES('single runs',2003000002,'tran','vdd1_temp1','',1,0,24612,'measured','','','lab:24612','0eaa666d6fd944039edaffbdf843b6ca','lab','ca2b2d6e ','{}','{"slew":1.3126229731368002}',30.0,1.79910265117379355431e+09,1.79910265117733097076e+09,0);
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
INSERT INTO "sources" VALUES(1814392830301488826,'bowls','earlier','["a","b"]',1.79910265130756306644e+09);
INSERT INTO "sources" VALUES(2725445024865826966,'bowls','auto','["a","b"]',1.79910265141737222673e+09);
INSERT INTO "sources" VALUES(1052186936656087059,'bowls','cigar','["a","b"]',1.79910266249106121061e+09);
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
INSERT INTO "studies" VALUES('single runs',1,2,0,0,'{"version":1,"state":{"scramble":5566853812716575581,"next":2,"given":2},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,2953024463893542851,'',0.0,'{}','{}','{}','["(the server''s own)"]','{"ac":["gain"],"tran":["slew"]}','{}',98,0);
INSERT INTO "studies" VALUES('aliceown',1,2,0,0,'{"version":1,"state":{},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,2233303564189923612,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,660);
INSERT INTO "studies" VALUES('auto',1,15,0,0,'{"version":2,"state":{"stage":1,"inner":{"course":{"first":0,"anchor":[]},"settings":{"shape":[2,10],"data":"+WTNFySB9r+LdXSFhBEHQMXM3d7CSfY/5mPdpX8+3r9pHANeieS7v7zOj6z1k+I/AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAqlQ144DDI0DpTTDynxP1v6fmaQZ0FdA/DOPP5WOG1T8ef1F9sS7qv08rLPUCsNc/su6VFsXuzD8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABjFpONKtHbvw=="}},"heavy":true},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',2725445024865826966,0,0,339349622606210849,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0);
INSERT INTO "studies" VALUES('nsga2',1,10,0,0,'{"version":1,"state":{"seeded":0,"members":[1,7,5,4],"pool":5566853812716575581,"sobol":{"scramble":6339952284426628296,"next":4,"given":4},"stalled":0,"bookmark":{"rows":8,"pending":[]}},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,1807370888546581518,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0);
INSERT INTO "studies" VALUES('dispatch',1,19,0,0,'{"version":1,"state":{"stage":1,"inner":{"search":{"centre":14,"radius":0.32955000000000007,"bookmark":{"rows":15,"pending":[]},"has_moved":true},"sampled":0,"scramble":6231979837286869155},"heavy":true},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,4203365296039070383,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0);
INSERT INTO "studies" VALUES('cigar',1,10,0,0,'{"version":1,"state":{"generation":2,"members":[0,7,1,6],"seeded":0,"due":0,"injected":[8],"used":[4,5],"bookmark":{"rows":8,"pending":[]}},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',1052186936656087059,0,0,3695367857019077511,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0);
INSERT INTO "studies" VALUES('rrcf',1,8,0,0,'{"version":1,"state":{"kept":[1,2,5,3,6,0,4],"seen":7,"waiting":{"shape":[2,2],"data":"VZV4xAUS7z9AuKTS1HGRP/inpnt2d8Q/aBG55ASR4T8="}},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,1332715481219985669,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0);
INSERT INTO "studies" VALUES('map',1,16,0,0,'{"version":2,"state":{"stage":2,"inner":{"classes":["True","False"],"warm":{"0 against [1]: settings":{"shape":[7],"data":"Mhweafh/1j4GSPON2WSuvxx+szzVRX4/x5bG1N8jlb/HlsbU3yOVP/TCar2jT9E/r0zqJ7M1zT8="},"0 against [1]: sites":{"shape":[3,13],"data":"AAAAAAAAAAAAAAAAAADwPwAAAAAAAABAAAAAAAAACEAAAAAAAAAQQAAAAAAAABRAAAAAAAAAGEAAAAAAAAAcQAAAAAAAACBAAAAAAAAAIkAAAAAAAAAkQAAAAAAAACZAAAAAAAAAKEDmFIDngPLeP2eWJlvSR9k/0m+Bg4oC9j+R0d5PU/ryvyekjwkWqOU/tH18UNACz79Du2sZ8w73P4OK9FzTM/S/KWfoRwugzb+RdW7OQQvSP6uEjBRUPNy/iCJaysMbzr8PE9E7VRTGPwWNdKH1C7g/AE78CBe4sD/+VAvyUsQAQGnqb1UUMgVArFRX4ixz1D+bGnVQC++XP8mGo+QmGgtAYHOR0U4KBUAIUbbv2bWSP6mzLPQfPpw/tUc3Zo8Sxj/Ue0xNlLGRP1V3vF5BuIQ/"},"limit 0":{"shape":[7],"data":"sIagRUZTk7/m3dSuYVfcP6+If0n3YL8/4qS9V1qMtr/jpL1XWoy2P3u7WPke29E/9msS5dFzxL8="}}},"heavy":true},"done":"","estimates":{"error":0.048349870212648687,"boundary_error":0.0016256243650668578},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,0,0,1123063540497990277,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0);
INSERT INTO "studies" VALUES('stopped',1,0,0,0,'{}','',0,0,0,1468618545971246481,'stopped',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0);
INSERT INTO "studies" VALUES('broken',1,1,0,0,'{"version":1,"state":{"seed":5566853812716575581,"size":100,"next":1},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','no such program',0,0,0,4542955616444337493,'',0.0,'{}','{}','{}','["(the server''s own)"]','{}','{}',0,0);
INSERT INTO "studies" VALUES('every kind µ',2,3,7,0,'{"version":1,"state":{"scramble":8101326239948081406,"next":1,"given":1},"done":"","estimates":{},"suspects_noise":false,"ended":"","ended_at":[],"has_ended_for_runs":false}','',0,3,0,1678104190493030990,'paused',0.0,'{}','{}','{"hosts":{"lab":{"suspects":[[3,1799102664.9602199]],"bad_in_a_row":1}},"bad_in_a_row":1}','["(the server''s own)"]','{}','{}',0,0);
CREATE TABLE tokens (
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	expires_at DOUBLE DEFAULT '0' NOT NULL, 
	PRIMARY KEY (name), 
	UNIQUE (digest)
);
INSERT INTO "tokens" VALUES('alicealice','user','a835b7c3f35bc86ff7805b9b802ec850ade63343f62181c8a3aff327c6e1bc93',1.79910265119519591336e+09,0.0);
INSERT INTO "tokens" VALUES('bobbob','user','afaf76da0eb764754faab931a4930ad4164c8f764ffaa14d6a28d279d2b7a997',1.79910265120848464966e+09,4000000000.0);
INSERT INTO "tokens" VALUES('viewer','read-only','ef15479e66afe0ae86f68af368e3640e12577e53e7c6f92964f45773e30b7514',1.79910266487563323973e+09,0.0);
INSERT INTO "tokens" VALUES('cluster','worker','509ed3f1bf76d25cf8f74c207765a70a701d5c691d9f895e77e9e56147ceffab',1.79910266488412666323e+09,0.0);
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
	is_split BOOLEAN DEFAULT 0 NOT NULL, 
	is_vouched BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (study, id), 
	FOREIGN KEY(study) REFERENCES studies (name)
);
INSERT INTO "trials" VALUES('single runs',1,1,'measured','sobol','','','','','{"a":0.291479448788,"b":0.729234985076}','{}','{}',0,0,0.0,NULL,NULL,'','',0,0,8,1,0);
INSERT INTO "trials" VALUES('single runs',2,1,'measured','sobol','','','','','{"a":0.677016030066,"b":0.439602952451}','{}','{}',0,0,0.0,NULL,NULL,'','',0,0,8,1,0);
INSERT INTO "trials" VALUES('single runs',3,1,'measured','repeat','','','','','{"a":0.291479448788,"b":0.729234985076}','{}','{}',0,0,0.0,NULL,NULL,'','',0,1,2,1,0);
INSERT INTO "trials" VALUES('aliceown',1,1,'measured','random','','','lab:24612','44a0010625cd4250b4b53ef5a53ea3ca','{"a":0.603559499766,"b":0.687379004023}','{}','{"y":0.09220666450274598,"z":1.290938503789}',0,24612,30.0,1.79910265124808812142e+09,1.79910265125868535046e+09,'lab','0f8c926d ',0,0,0,0,0);
INSERT INTO "trials" VALUES('aliceown',2,1,'measured','random','','','lab:24612','a6c5878f1cc744f49eba7c2cf2525f40','{"a":0.183586360399,"b":0.460832206799}','{}','{"y":0.013927242307058961,"z":0.6444185671980001}',0,24612,30.0,1.79910265127097558973e+09,1.79910265127543377875e+09,'lab','3638e3ed ',0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',1,1,'measured','optimizer','','','lab:24612','09f26c82b4344b9eacb3fae25d4d3920','{"a":0.291480095251,"b":0.729235616937}','{}','{"y":0.0003515403928168019,"z":1.020715712188}',0,24612,30.0,1.79910266025379920011e+09,1.79910266025895357127e+09,'lab','87ef67e7 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',2,1,'measured','optimizer','','','lab:24612','4106b138ee7f433eaa3add6cd9b29ff6','{"a":0.355973177569,"b":0.902033219515}','{}','{"y":0.011454826768293017,"z":1.258006397084}',0,24612,30.0,1.79910266029674696924e+09,1.79910266029890465733e+09,'lab','173fb8ec ',0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',3,1,'measured','optimizer','','','lab:24612','500ccc6e02d1478eb0683c443b887f7a','{"a":0.339680515035,"b":0.613864456722}','{}','{"y":0.0015745802231861793,"z":0.9535449717569999}',0,24612,30.0,1.79910266033646225932e+09,1.79910266034021806714e+09,'lab','43036053 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',4,1,'measured','optimizer','','','lab:24612','9d9c673956d142c790477d1f6aa5c6fb','{"a":0.296920858394,"b":0.653520093468}','{}','{"y":0.000017685902708952928,"z":0.9504409518620001}',0,24612,30.0,1.79910266038622927665e+09,1.79910266038838863376e+09,'lab','47cb9c41 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',5,1,'measured','optimizer','','','lab:24612','8178c6b037cf415887b27db75a33fe49','{"a":0.305926823387,"b":0.679656080086}','{}','{"y":0.00007538741646031589,"z":0.9855829034729999}',0,24612,30.0,1.79910266043586540224e+09,1.79910266044719648363e+09,'lab','fda2004f ',0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',6,1,'measured','optimizer','','','lab:24612','904c6ef531aa4e4e8bb126cae4b54092','{"a":0.299087901064,"b":0.6665432881}','{}','{"y":0.000020439189866046173,"z":0.9656311891639999}',0,24612,30.0,1.79910266049723052976e+09,1.79910266050042486193e+09,'lab','4eedc4aa ',0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',7,1,'measured','optimizer','','','lab:24612','f96d9aa922ee4f86aceca89deaf87de0','{"a":0.299835859534,"b":0.665075127103}','{}','{"y":0.000017960237402970862,"z":0.964910986637}',0,24612,30.0,1.79910266055006766317e+09,1.79910266055226802832e+09,'lab','381bc894 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',8,1,'measured','optimizer','','','lab:24612','76a8d4a7c82b41a198d298f1ad323b92','{"a":0.298715595923,"b":0.667683404619}','{}','{"y":0.00002263565119051185,"z":0.966399000542}',0,24612,30.0,1.79910266060244917866e+09,1.79910266060813260084e+09,'lab','bb902951 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',9,1,'measured','optimizer','','','lab:24612','bbf64323985a47b1a11ae72305b7577e','{"a":0.303607627994,"b":0.63880522474}','{}','{"y":0.00001528255031394404,"z":0.942412852734}',0,24612,30.0,1.79910266065634679797e+09,1.79910266066035318373e+09,'lab','22cd517f ',0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',10,1,'measured','optimizer','','','lab:24612','a8c29cdcbde14f878fdec37fa799b920','{"a":0.300460190957,"b":0.644986580274}','{}','{"y":4.3075114144245235e-6,"z":0.945446771231}',0,24612,30.0,1.79910266070521235467e+09,1.79910266070794868471e+09,'lab','12368c54 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',11,1,'measured','optimizer','','','lab:24612','4028487c52d44ac295f81f4602c6957c','{"a":0.304073555035,"b":0.506630560723}','{}','{"y":0.0000925947974455782,"z":0.8107041157579999}',0,24612,30.0,1799102660.77269,1.7991026607752878666e+09,'lab','c6ed37d5 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('auto',12,1,'measured','optimizer','','','lab:24612','4bc11242bc5046bbb4ff67a7c0f14b5b','{"a":0.300247158516,"b":0.561219654626}','{}','{"y":2.3228482227032883e-6,"z":0.861466813142}',0,24612,30.0,1.79910266084186673159e+09,1.79910266084849357606e+09,'lab','02793d4c ',0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',1,1,'measured','nsga2','','','lab:24612','ed87c15f082e4c3a8ca50d27a8dc4344','{"a":0.363848661073,"b":0.105819983408}','{}','{"y":0.06371707500308135,"z":0.469668644481}',0,24612,30.0,1.79910266088060545922e+09,1.7991026608883645535e+09,'lab','c0a1c025 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',2,1,'measured','nsga2','','','lab:24612','88abfd1e805a428c9c3d02619258e43a','{"a":0.58414715901,"b":0.977010479197}','{}','{"y":0.1009425067199701,"z":1.561157638207}',0,24612,30.0,1.79910266089246940611e+09,1.79910266090422248843e+09,'lab','fe15985e ',0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',3,1,'measured','nsga2','','','lab:24612','055d28de1e974933bde91cb69aabcc5c','{"a":0.917484597303,"b":0.380695894361}','{}','{"y":0.38360028870920543,"z":1.298180491664}',0,24612,30.0,1.79910266091281366351e+09,1.79910266092478942877e+09,'lab','cb93635b ',0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',4,1,'measured','nsga2','','','lab:24612','74840752a73f458581b138b4cdf28b00','{"a":0.134029492736,"b":0.501939184964}','{}','{"y":0.027638675265179657,"z":0.6359686777}',0,24612,30.0,1.7991026609350612164e+09,1.79910266094226217268e+09,'lab','74ca515e ',0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',5,1,'measured','nsga2','','','lab:24612','3bd7cde7696c4f8d888f7e9b34317dd3','{"a":0.58414715901,"b":0.956954558888}','{}','{"y":0.09697458699945628,"z":1.541101717898}',0,24612,30.0,1.79910266095426869389e+09,1.79910266096424508092e+09,'lab','cf79f56f ',0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',6,1,'measured','nsga2','','','lab:24612','b61afd3852b94f0d9261eb012fddc7eb','{"a":0.538027255169,"b":0.977010479197}','{}','{"y":0.07685987294980406,"z":1.515037734366}',0,24612,30.0,1.79910266097206640242e+09,1.79910266097615408899e+09,'lab','0a297589 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',7,1,'measured','nsga2','','','lab:24612','4ad1432af82845a6993447c2ec5fb3a4','{"a":0.364586567526,"b":0.452660007208}','{}','{"y":0.004642708575974607,"z":0.817246574734}',0,24612,30.0,1.79910266098356199258e+09,1.79910266099216651922e+09,'lab','0285f26c ',0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',8,1,'measured','nsga2','','','lab:24612','c596009d190d40409786bbd91b5be4b1','{"a":0.36143295417,"b":0.487600826134}','{}','{"y":0.003933615057287118,"z":0.849033780304}',0,24612,30.0,1799102660.99565,1.79910266100285673139e+09,'lab','ae9da268 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',9,1,'measured','nsga2','','','lab:24612','dacb488ab8bc41e3a9cdd46371b99f01','{"a":0.582000179526,"b":0.977010479197}','{}','{"y":0.0997269999992121,"z":1.559010658723}',0,24612,30.0,1.79910266101266026498e+09,1.79910266102416682241e+09,'lab','93838093 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('nsga2',10,1,'measured','nsga2','','','lab:24612','72d6529dd92a437b9da22ab858efaf21','{"a":0.584197624998,"b":1.0}','{}','{"y":0.10636829005450385,"z":1.584197624998}',0,24612,30.0,1.79910266102829670908e+09,1.79910266103613519662e+09,'lab','d4beda81 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',1,1,'measured','nsga2','','','lab:24612','541d77996fb447a3b4ea71305ae532d9','{"a":0.861381026916,"b":0.136523824185}','{}','{"y":0.3612920646040635,"z":0.997904851101}',0,24612,30.0,1.79910266107143378255e+09,1.79910266109271955491e+09,'lab','448374b7 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',2,1,'measured','nsga2','','','lab:24612','4a0305450a934ae0864c9e95e9aa3c6a','{"a":0.167929728515,"b":0.533156259917}','{}','{"y":0.017462520398945833,"z":0.701085988432}',0,24612,30.0,1.79910266110190057752e+09,1.79910266110771226884e+09,'lab','bff0005d ',0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',3,1,'measured','nsga2','','','lab:24612','ea5fce5287b648f7badbcb33693db59c','{"a":0.437131277286,"b":0.445111742243}','{}','{"y":0.01938052517754862,"z":0.882243019529}',0,24612,30.0,1.79910266111267423631e+09,1.79910266111861896513e+09,'lab','f9fb73aa ',0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',4,1,'measured','nsga2','','','lab:24612','f3bcd70d594243cdb67239c6aa0d8712','{"a":0.600003422238,"b":0.857376326807}','{}','{"y":0.09439013191175104,"z":1.457379749045}',0,24612,30.0,1.799102661125566721e+09,1.79910266113098978998e+09,'lab','af3a70fc ',0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',5,1,'measured','nsga2','','','lab:24612','e84294d5cb374aa4a8f807e400e2721e','{"a":0.636052616872,"b":0.353217939846}','{}','{"y":0.11664034002748527,"z":0.989270556718}',0,24612,30.0,1.79910266113525485996e+09,1.79910266114276862149e+09,'lab','b527191b ',0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',6,1,'measured','nsga2','','','lab:24612','6dc4296e7823483697133cfb23c0645e','{"a":0.437995633212,"b":0.483877082161}','{}','{"y":0.01922462739011937,"z":0.921872715373}',0,24612,30.0,1.79910266114893531799e+09,1.79910266115234971045e+09,'lab','ae108a8c ',0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',7,1,'measured','nsga2','','','lab:24612','0bf34527de9645d3a963fcff672010e6','{"a":0.595461749704,"b":0.518817901087}','{}','{"y":0.08734108066579752,"z":1.114279650791}',0,24612,30.0,1.79910266115632200244e+09,1.79910266115987014772e+09,'lab','8b377e68 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',8,1,'measured','nsga2','','','lab:24612','85eaf398533a4b65abd099436c312f83','{"a":0.592421377946,"b":0.445111742243}','{}','{"y":0.08608580024729619,"z":1.037533120189}',0,24612,30.0,1.79910266116368699074e+09,1.79910266116947054862e+09,'lab','53fc66f3 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',9,1,'measured','nsga2','','','lab:24612','e4b70230c4bf457a9f406b3b1f3c3cf2','{"a":0.167456938588,"b":0.892237444035}','{}','{"y":0.024861288343179272,"z":1.059694382623}',0,24612,30.0,1.79910266117439389225e+09,1.79910266119181323045e+09,'lab','fcf814ca ',0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',10,1,'measured','nsga2','','','lab:24612','e2528645e0d54a7ea258b6a1dc769ea9','{"a":0.252418632,"b":0.533156259917}','{}','{"y":0.0022839503695756534,"z":0.785574891917}',0,24612,30.0,1.79910266120242571833e+09,1.79910266121216773989e+09,'lab','f5cc1625 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',11,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:24612','e62faa6dc02c4a919defb1a15da4bd51','{"a":0.251715361431,"b":0.533817327623}','{}','{"y":0.002350592001797456,"z":0.785532689054}',0,24612,30.0,1.79910266222138166426e+09,1.79910266223071312911e+09,'lab','c85198d3 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',12,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:24612','8dee7971339a4dc9bce0dac1f53daf3d','{"a":0.252322823575,"b":0.533761692608}','{}','{"y":0.0022923634253987795,"z":0.786084516183}',0,24612,30.0,1799102662.27445,1.79910266227921938897e+09,'lab','0d6d3c65 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',13,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:24612','8ca5b820446c4c9abb3d66ae87e68b5a','{"a":0.267331529657,"b":0.57925746304}','{}','{"y":0.001067414072057398,"z":0.846588992697}',0,24612,30.0,1.79910266233177542683e+09,1.79910266233617901804e+09,'lab','91052c26 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',14,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:24612','6d7af9dfb7aa4844a07f065c590a60a1','{"a":0.280734174326,"b":0.608285003588}','{}','{"y":0.0003711767505268882,"z":0.889019177914}',0,24612,30.0,1.79910266238450360296e+09,1.79910266238617491717e+09,'lab','5df7b051 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',15,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:24612','5ee7382c8d7540438ccba3db0c6c1170','{"a":0.297691373975,"b":0.648217067983}','{}','{"y":0.000010734847385063529,"z":0.9459084419580001}',0,24612,30.0,1.79910266243584299086e+09,1.79910266244078969957e+09,'lab','c9ddef41 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('dispatch',16,1,'measured','nn-milp','','','lab:24612','0c4c39e8e18b421fb0d1d600b726fb09','{"a":0.441142216027,"b":0.749038435893}','{}','{"y":0.02041451831872904,"z":1.19018065192}',0,24612,30.0,1.79910266248164105412e+09,1.79910266248277330401e+09,'lab','b477b484 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',1,1,'measured','cigar: case','','','lab:24612','d65cd382fe5248a1bfb9e91b1be95342','{"a":0.300247158516,"b":0.561219654626}','{}','{"y":2.3228482227032883e-6,"z":0.861466813142}',0,24612,30.0,1.79910266252128791804e+09,1.79910266254078173636e+09,'lab','3bbcae67 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',2,1,'measured','cigar','','','lab:24612','60567ce227ab40baa67d7a7d2e1de795','{"a":0.183586360399,"b":0.460832206799}','{}','{"y":0.013927242307058961,"z":0.6444185671980001}',0,24612,30.0,1.79910266254841089248e+09,1.79910266255738306041e+09,'lab','daaa1576 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',3,1,'measured','cigar','','','lab:24612','08ce9c1d37df4213ab6f5628e53d9083','{"a":0.878347550937,"b":0.027642358575}','{}','{"y":0.441803240025983,"z":0.905989909512}',0,24612,30.0,1.79910266256589245793e+09,1.79910266257612824446e+09,'lab','ab1df715 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',4,1,'measured','cigar','','','lab:24612','11f3661c61d4407fa041f58239d1357e','{"a":0.8361354456,"b":0.207281963775}','{}','{"y":0.3112273242056693,"z":1.043417409375}',0,24612,30.0,1.79910266258834409709e+09,1.79910266259472656253e+09,'lab','1ba5cc0c ',0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',5,1,'measured','cigar','','','lab:24612','6c26d35afa9d466cb7513f80b2909e25','{"a":0.909892627086,"b":0.507356034549}','{}','{"y":0.3720426828206777,"z":1.417248661635}',0,24612,30.0,1.79910266260466527935e+09,1.79910266261212515833e+09,'lab','80215df4 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',6,1,'measured','cigar','','','lab:24612','4dabd4954ae7495bbf117888dfd91cc1','{"a":0.83460798057,"b":0.550764112551}','{}','{"y":0.28581156950199055,"z":1.385372093121}',0,24612,30.0,1.79910266262047719952e+09,1.79910266262817740445e+09,'lab','378da9b0 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',7,1,'measured','cigar','','','lab:24612','8c66c2c2e80741b2b38a9e132f2fca81','{"a":0.180279177167,"b":0.184654127012}','{}','{"y":0.04409353257032579,"z":0.36493330417900005}',0,24612,30.0,1.79910266263488221173e+09,1.79910266264211845393e+09,'lab','00ba9281 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',8,1,'measured','cigar','','','lab:24612','d436e248f5d04ab6a6356c2f7a6f793e','{"a":0.183586360399,"b":0.511565327943}','{}','{"y":0.013613298696338708,"z":0.695151688342}',0,24612,30.0,1.79910266264541053764e+09,1799102662.65613,'lab','23f6a780 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',9,1,'measured','cigar: case','','','lab:24612','ff9f32c640204b0195979efd9bf85dd0','{"a":0.300460190957,"b":0.644986580274}','{}','{"y":4.3075114144245235e-6,"z":0.945446771231}',0,24612,30.0,1.79910266266867446905e+09,1.79910266268017458909e+09,'lab','5eab6a3d ',0,0,0,0,0);
INSERT INTO "trials" VALUES('cigar',10,1,'measured','cigar','','','lab:24612','77aee027d27b4bc58304f1c233c300fd','{"a":0.212325805582,"b":0.544077211646}','{}','{"y":0.007696544736514675,"z":0.756403017228}',0,24612,30.0,1.79910266268845343588e+09,1.79910266269612741465e+09,'lab','390f44a3 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',1,1,'measured','rrcf warm-up','','','lab:24612','577d3b208b7e4f7db96bcd323ba8f869','{"a":0.603559499766,"b":0.687379004023}','{}','{"y":0.09220666450274598,"z":1.290938503789}',0,24612,30.0,1.79910266273515415192e+09,1.79910266275242781636e+09,'lab','f9a592fe ',0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',2,1,'measured','rrcf warm-up','','','lab:24612','57b45bba3ba94fe89978de699f723aa6','{"a":0.183586360399,"b":0.460832206799}','{}','{"y":0.013927242307058961,"z":0.6444185671980001}',0,24612,30.0,1.79910266275884437561e+09,1.79910266276411843298e+09,'lab','3e167ab3 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',3,1,'measured','rrcf warm-up','','','lab:24612','d0549f2c83eb4f69b63926c0a528e911','{"a":0.878347550937,"b":0.027642358575}','{}','{"y":0.441803240025983,"z":0.905989909512}',0,24612,30.0,1.79910266276964783674e+09,1.79910266277785110475e+09,'lab','72201fae ',0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',4,1,'measured','rrcf warm-up','','','lab:24612','43dd29ba9dee4988bfa29f037d22d70f','{"a":0.8361354456,"b":0.207281963775}','{}','{"y":0.3112273242056693,"z":1.043417409375}',0,24612,30.0,1.79910266278731393813e+09,1.79910266278978157048e+09,'lab','6658e390 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',5,1,'measured','rrcf','','','lab:24612','d59ec043d07b4ca3aa7113782058af9f','{"a":0.620396667573,"b":0.671330559956}','{}','{"y":0.10267991283230818,"z":1.291727227529}',0,24612,30.0,1.79910266280666494365e+09,1.79910266281032705311e+09,'lab','6a9a7c29 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',6,1,'measured','rrcf','','','lab:24612','e6618970b1bd49af81d29e5847cb7d7b','{"a":0.226947461816,"b":0.507617499292}','{}','{"y":0.005409511476629713,"z":0.734564961108}',0,24612,30.0,1.7991026628125407696e+09,1.79910266281411266326e+09,'lab','e8324108 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',7,1,'measured','rrcf','','','lab:24612','64f71cf693bf4664971ed807c82638d0','{"a":0.798385306848,"b":0.075295341359}','{}','{"y":0.3241862516333819,"z":0.873680648207}',0,24612,30.0,1.79910266281761884689e+09,1.79910266281892538067e+09,'lab','fcb91206 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('rrcf',8,1,'measured','rrcf','','','lab:24612','e12f3214c7c948689898159ac883508f','{"a":0.1529672586,"b":0.49046758828}','{}','{"y":0.021762563431838716,"z":0.64343484688}',0,24612,30.0,1.79910266282321143144e+09,1799102662.82453,'lab','0fcc8b1b ',0,0,0,0,0);
INSERT INTO "trials" VALUES('map',1,1,'measured','first design','','','lab:24612','74d188a78a8640219e1479cf9976fea4','{"a":0.480452830344,"b":0.661830626102}','{}','{"y":0.03257783950943571,"z":1.142283456446}',0,24612,30.0,1.79910266285429716105e+09,1.7991026628702013493e+09,'lab','c6bd47f2 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('map',2,1,'measured','first design','','','lab:24612','472aad76409d4af4ad380538da6c4571','{"a":0.842511618098,"b":0.077436288584}','{}','{"y":0.36888762761480176,"z":0.919947906682}',0,24612,30.0,1.79910266287826299666e+09,1799102662.89224,'lab','26200494 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('map',3,1,'measured','first design','','','lab:24612','02e888ae23674c86b578941b006372b6','{"a":0.739523021928,"b":0.779646310797}','{}','{"y":0.19422202022982535,"z":1.519169332725}',0,24612,30.0,1.79910266290042591096e+09,1.79910266290812182431e+09,'lab','4925e546 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('map',4,1,'measured','first design','','','lab:24612','7812b2b4399b4882a932e74fb61c58e3','{"a":0.07796112024,"b":0.44362712046}','{}','{"y":0.04989918777879388,"z":0.5215882407}',0,24612,30.0,1.79910266291634321207e+09,1.79910266292540907862e+09,'lab','214ea40a ',0,0,0,0,0);
INSERT INTO "trials" VALUES('map',5,1,'measured','first design','','','lab:24612','afe749a312354d7598364a787ca0cb87','{"a":0.217119992314,"b":0.935463036701}','{}','{"y":0.0195333229540102,"z":1.1525830290149999}',0,24612,30.0,1.79910266293089985845e+09,1.79910266293681597705e+09,'lab','99dfabda ',0,0,0,0,0);
INSERT INTO "trials" VALUES('map',6,1,'measured','first design','','','lab:24612','985cdd7697994a6f951bebad0db7a81c','{"a":0.546183683458,"b":0.320240784291}','{}','{"y":0.06673185047070877,"z":0.866424467749}',0,24612,30.0,1.79910266294282174107e+09,1799102662.94765,'lab','4340d9bd ',0,0,0,0,0);
INSERT INTO "trials" VALUES('map',7,1,'measured','first design','','','lab:24612','ff79969290244583bea08ad2e1a666c8','{"a":0.892905114611,"b":0.520614621175}','{}','{"y":0.35157619061951506,"z":1.413519735786}',0,24612,30.0,1799102662.95055,1.79910266295582485203e+09,'lab','d32c5a71 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('map',8,1,'measured','first design','','','lab:24612','988e146c38f04d60a9a2a28b0bde21e8','{"a":0.282994115545,"b":0.171762617479}','{}','{"y":0.03392008569171052,"z":0.454756733024}',0,24612,30.0,1.79910266295898413659e+09,1.79910266296121478077e+09,'lab','c564c07e ',0,0,0,0,0);
INSERT INTO "trials" VALUES('map',9,1,'measured','refinement','','','lab:24612','8f4415fc7b794802bd07db1eb58a4f71','{"a":0.113436559793,"b":0.760609533545}','{}','{"y":0.03547132103172851,"z":0.8740460933380001}',0,24612,30.0,1.79910266447765445707e+09,1.79910266448469042775e+09,'lab','b2ba9cb6 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('map',10,1,'measured','refinement','','','lab:24612','a29ed44341064155911ee944a976719c','{"a":0.037135848459,"b":0.865659976229}','{}','{"y":0.07407842426263403,"z":0.902795824688}',0,24612,30.0,1.79910266458284759522e+09,1.79910266459582662583e+09,'lab','205d1067 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('map',11,1,'measured','refinement','','','lab:24612','0695a0e0ba4249a2bcedc77b9fad9c24','{"a":0.321130398773,"b":0.578289604411}','{}','{"y":0.0004467159149050556,"z":0.899420003184}',0,24612,30.0,1.79910266463019752501e+09,1.79910266463832783697e+09,'lab','ef076b77 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('map',12,1,'measured','refinement','','','lab:24612','7e10ad43ecbc4a79988480e104222b3d','{"a":0.731402681023,"b":0.030497789904}','{}','{"y":0.29130001714105114,"z":0.761900470927}',0,24612,30.0,1.79910266467846179008e+09,1.79910266469238305092e+09,'lab','e6809197 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('map',13,1,'measured','refinement','','','lab:24612','9379d3a068bf4874aeff88b688f57f9f','{"a":0.669490479007,"b":0.233241294418}','{}','{"y":0.1546166782639094,"z":0.902731773425}',0,24612,30.0,1.79910266473504304885e+09,1.79910266474377608303e+09,'lab','79880d20 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('map',14,1,'measured','refinement','','','lab:24612','801b97fe49584dbd96d0a35d021b3132','{"a":0.478604617268,"b":0.934610398076}','{}','{"y":0.044435573141060516,"z":1.413215015344}',0,24612,30.0,1.79910266478694319718e+09,1.79910266479230356211e+09,'lab','48316835 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('broken',1,1,'queued','lhs','','','lab:24612','','{"a":0.296609874127,"b":0.757752631839}','{}','{}',0,24612,30.0,1.79910266485988140109e+09,NULL,'lab','1a11d9b1 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',1,1,'measured','sobol','','','lab:24612','fc551c4eb23948128259e62a502187a6','{"w":4.684928366027e-6,"l":1.6e-6,"fingers":1,"load":1200.0,"flavour":"hvt","trim":"1011","filter":"C(in 0)=8.600812755525; R(n1 0)=600"}','{}','{"cold.gain":2.5,"cold.mode":"fast","cold.stable":true,"hot.gain":2,"hot.pm":null}',0,24612,30.0,1.799102664929872036e+09,1.79910266494375658033e+09,'lab','86211c59 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',2,1,'measured','sobol','','','lab:24612','fc551c4eb23948128259e62a502187a6','{"w":0.00003396145482399,"l":8e-7,"fingers":11,"load":600,"flavour":"lvt","trim":"0100","filter":"C(in in)=2.457674704492; C(in 0)=5"}','{"w":0.00002}','{"cold.gain":2.5,"cold.mode":"fast","cold.stable":true,"hot.gain":2,"hot.pm":null}',0,24612,30.0,1.79910266492989468576e+09,1.79910266495222878461e+09,'lab','86211c59 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',3,1,'failed','sobol','diverged','step too small
at t = 1e-9','lab:24612','fc551c4eb23948128259e62a502187a6','{"w":0.0001309704618113,"l":2e-6,"fingers":5,"load":1200.0,"flavour":"lvt","trim":"0000","filter":"R(in 0)=600; C(n1 0)=8.634896710515"}','{}','{}',0,24612,30.0,1.79910266492989826198e+09,1.79910266496015071868e+09,'lab','86211c59 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',4,1,'withdrawn','sobol','withdrawn by hand','','lab:24612','fc551c4eb23948128259e62a502187a6','{"w":1.262344636153e-6,"l":4e-7,"fingers":15,"load":600,"flavour":"hvt","trim":"1111","filter":"R(in n1)=600; C(in 0)=5"}','{}','{"cold.gain":2.5,"cold.mode":"fast","cold.stable":true,"hot.gain":2,"hot.pm":null}',0,24612,30.0,1.79910266492990112306e+09,1.79910266494450473782e+09,'lab','86211c59 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',5,1,'lost','sobol','its host went away','','lab:24612','','{"w":0.0001248422101507,"l":4e-7,"fingers":5,"load":600,"flavour":"hvt","trim":"0100","filter":"R(in n1)=10; R(in 0)=10"}','{}','{}',5,24612,30.0,1.79910266504408812527e+09,NULL,'lab','6bf817f4 1deed127 f6deda99 6b12dbab 311fa558 ',0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',6,1,'measured','imported','','','','','{"w":1,"l":1.6e-6,"fingers":1,"load":1200.0,"flavour":"hvt","trim":"1011","filter":"C(in 0)=8.600812755525; R(n1 0)=600"}','{}','{"cold.gain":2.5,"cold.mode":"fast","cold.stable":true,"hot.gain":2}',0,0,0.0,NULL,1.79910266505982422823e+09,'','',0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',7,1,'failed','imported','did not converge','','','','{"w":0.00003,"l":1.6e-6,"fingers":1,"load":1200.0,"flavour":"hvt","trim":"1011","filter":"C(in 0)=8.600812755525; R(n1 0)=600"}','{}','{}',0,0,0.0,NULL,1.79910266505982422823e+09,'','',0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',8,2,'running','sobol','','','lab:ask','6acfc570a4a642de9624a9abfc421eca','{"w":8.733302891104e-6,"l":2e-6,"fingers":7,"load":600,"flavour":"hvt","trim":"1011","filter":"C(in in)=5.385961540043; C(in 0)=5"}','{}','{}',0,0,10000000.0,1.79910266509425115577e+09,NULL,'','9effa5af ',0,0,0,0,0);
INSERT INTO "trials" VALUES('every kind µ',9,2,'queued','by hand','','','','','{"w":0.00005,"l":1.6e-6,"fingers":1,"load":1200.0,"flavour":"hvt","trim":"1011","filter":"C(in 0)=8.600812755525; R(n1 0)=600"}','{}','{}',0,0,0.0,NULL,NULL,'','',0,0,0,0,0);
CREATE TABLE users (
	name TEXT NOT NULL, 
	max_studies BIGINT NOT NULL, 
	max_bytes BIGINT NOT NULL, 
	max_proposer_seconds DOUBLE NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "users" VALUES('alice',5,107374182400,0.0,1.79910265119519591336e+09);
INSERT INTO "users" VALUES('bob',1000,107374182400,0.0,1.79910265120848464966e+09);
CREATE TABLE views (
	study TEXT NOT NULL, 
	source BIGINT NOT NULL, 
	last BIGINT NOT NULL, 
	PRIMARY KEY (study, source), 
	FOREIGN KEY(study) REFERENCES studies (name), 
	FOREIGN KEY(source) REFERENCES sources (id)
);
INSERT INTO "views" VALUES('auto',1814392830301488826,6);
INSERT INTO "views" VALUES('cigar',1814392830301488826,6);
INSERT INTO "views" VALUES('cigar',2725445024865826966,12);
CREATE INDEX ix_sources_base ON sources (base);
CREATE INDEX ix_events_by_name ON events (name, id);
CREATE INDEX ix_events_by_owner ON events (owner, id);
CREATE INDEX ix_trials_by_version ON trials (study, version) WHERE version > 0;
CREATE INDEX ix_runs_by_version ON runs (study, version) WHERE version > 0;
CREATE INDEX ix_files_by_run ON files (study, trial, run, id);
CREATE INDEX ix_kept_trials_by_kind ON kept_trials (source, is_case, number);
CREATE INDEX ix_views_source ON views (source);
COMMIT;
