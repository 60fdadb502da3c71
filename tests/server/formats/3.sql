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
INSERT INTO "kept_trials" VALUES(2306798800553542502,1,1,1,'{"a":0.291479448788,"b":0.729234985076}','{"y":0.00035154595346095015,"z":1.020714433864}');
INSERT INTO "kept_trials" VALUES(2306798800553542502,2,2,0,'{"a":0.677016030066,"b":0.439602952451}','{"y":0.1428029764083961,"z":1.116618982517}');
INSERT INTO "kept_trials" VALUES(2306798800553542502,3,3,0,'{"a":0.851414868608,"b":0.896006738767}','{"y":0.31173561986364107,"z":1.747421607375}');
INSERT INTO "kept_trials" VALUES(2306798800553542502,4,4,0,'{"a":0.243055025116,"b":0.184666153975}','{"y":0.032999740429997336,"z":0.427721179091}');
INSERT INTO "kept_trials" VALUES(2306798800553542502,5,5,0,'{"a":0.013346774504,"b":0.780799149536}','{"y":0.08323859876712213,"z":0.7941459240400001}');
INSERT INTO "kept_trials" VALUES(2306798800553542502,6,6,0,'{"a":0.893130792305,"b":0.053779993206}','{"y":0.4408206160370041,"z":0.946910785511}');
INSERT INTO "kept_trials" VALUES(4539557194779629625,1,1,1,'{"a":0.291479605588,"b":0.729235137563}','{"y":0.00035154459798010686,"z":1.020714743151}');
INSERT INTO "kept_trials" VALUES(4539557194779629625,2,2,0,'{"a":0.35267791227,"b":0.909268096531}','{"y":0.011923264284906388,"z":1.261946008801}');
INSERT INTO "kept_trials" VALUES(4539557194779629625,3,3,0,'{"a":0.24635785858,"b":0.908062268059}','{"y":0.011883937459811764,"z":1.154420126639}');
INSERT INTO "kept_trials" VALUES(4539557194779629625,4,4,0,'{"a":0.3229345927,"b":0.618199253286}','{"y":0.0005261052442471385,"z":0.941133845986}');
INSERT INTO "kept_trials" VALUES(4539557194779629625,5,5,1,'{"a":0.2984207671,"b":0.664829503059}','{"y":0.000020158046279378834,"z":0.963250270159}');
INSERT INTO "kept_trials" VALUES(4539557194779629625,6,6,0,'{"a":0.312469319752,"b":0.688316040986}','{"y":0.00021631961544317036,"z":1.000785360738}');
INSERT INTO "kept_trials" VALUES(4539557194779629625,7,7,0,'{"a":0.300351536693,"b":0.671434752081}','{"y":0.000026163409404874507,"z":0.9717862887740001}');
INSERT INTO "kept_trials" VALUES(4539557194779629625,8,8,0,'{"a":0.296349184722,"b":0.678725714516}','{"y":0.00005174041007323048,"z":0.975074899238}');
INSERT INTO "kept_trials" VALUES(4539557194779629625,9,9,1,'{"a":0.298215180743,"b":0.578722523568}','{"y":3.3905451415199094e-6,"z":0.876937704311}');
INSERT INTO "kept_trials" VALUES(4539557194779629625,10,10,1,'{"a":0.299132248538,"b":0.60660837682}','{"y":7.548997249674947e-7,"z":0.905740625358}');
INSERT INTO "kept_trials" VALUES(4539557194779629625,11,11,0,'{"a":0.30983528338,"b":0.501279680536}','{"y":0.0001917114964061679,"z":0.811114963916}');
INSERT INTO "kept_trials" VALUES(4539557194779629625,12,12,0,'{"a":0.304766435861,"b":0.555037545313}','{"y":0.000026805867668167643,"z":0.8598039811739999}');
INSERT INTO "kept_trials" VALUES(840636606463650100,1,1,1,'{"a":0.299132248538,"b":0.60660837682}','{"y":7.548997249674947e-7,"z":0.905740625358}');
INSERT INTO "kept_trials" VALUES(840636606463650100,2,2,0,'{"a":0.183586360399,"b":0.460832206799}','{"y":0.013927242307058961,"z":0.6444185671980001}');
INSERT INTO "kept_trials" VALUES(840636606463650100,3,3,0,'{"a":0.878347550937,"b":0.027642358575}','{"y":0.441803240025983,"z":0.905989909512}');
INSERT INTO "kept_trials" VALUES(840636606463650100,4,4,0,'{"a":0.8361354456,"b":0.207281963775}','{"y":0.3112273242056693,"z":1.043417409375}');
INSERT INTO "kept_trials" VALUES(840636606463650100,5,5,0,'{"a":0.909892627086,"b":0.549761874777}','{"y":0.37197538648973233,"z":1.459654501863}');
INSERT INTO "kept_trials" VALUES(840636606463650100,6,6,0,'{"a":0.834604802695,"b":0.594812023334}','{"y":0.2858022957889827,"z":1.429416826029}');
INSERT INTO "kept_trials" VALUES(840636606463650100,7,7,0,'{"a":0.180279177167,"b":0.184654127012}','{"y":0.04409353257032579,"z":0.36493330417900005}');
INSERT INTO "kept_trials" VALUES(840636606463650100,8,8,0,'{"a":0.183586360399,"b":0.511565327943}','{"y":0.013613298696338708,"z":0.695151688342}');
INSERT INTO "kept_trials" VALUES(840636606463650100,9,9,0,'{"a":0.298215180743,"b":0.578722523568}','{"y":3.3905451415199094e-6,"z":0.876937704311}');
INSERT INTO "kept_trials" VALUES(840636606463650100,10,10,0,'{"a":0.212325805582,"b":0.587399696956}','{"y":0.007686789574007754,"z":0.799725502538}');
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
INSERT INTO "revisions" VALUES('auto',1,'{"budget":100,"seed":1,"replicates":1,"cases":"bowls","require":["z >= 0.4"],"minimize":["y"],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"auto"}}','{}','{}',1.7988932138292479515e+09);
INSERT INTO "revisions" VALUES('nsga2',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":["y"],"maximize":["z"],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"nsga2","population":4}}','{}','{}',1.7988932357377064228e+09);
INSERT INTO "revisions" VALUES('dispatch',1,'{"budget":100,"seed":1,"replicates":1,"require":["y <= 1e-9","z >= 0.4"],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"dispatch"}}','{}','{}',1.79889323618103671078e+09);
INSERT INTO "revisions" VALUES('cigar',1,'{"budget":100,"seed":1,"replicates":1,"cases":"bowls","require":[],"minimize":["y"],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"cigar","population":4}}','{}','{}',1.79889323849383473393e+09);
INSERT INTO "revisions" VALUES('rrcf',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"rrcf","warm_up":4,"batch":3}}','{}','{}',1.79889323891000318532e+09);
INSERT INTO "revisions" VALUES('map',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":"z >= 0.9","parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"auto"}}','{}','{}',1.79889323915228366854e+09);
INSERT INTO "revisions" VALUES('stopped',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"random"}}','{}','{}',1.79889324343267917628e+09);
INSERT INTO "revisions" VALUES('broken',1,'{"budget":100,"seed":1,"replicates":1,"require":[],"minimize":[],"maximize":[],"map":null,"parameters":{"a":{"low":0.0,"high":1.0},"b":{"low":0.0,"high":1.0}},"corners":{},"metrics":{},"method":{"name":"lhs"}}','{}','{}',1.79889324347727060319e+09);
INSERT INTO "revisions" VALUES('every kind µ',1,'{"budget":20,"seed":1,"replicates":2,"require":["gain >= 1","w / l <= 1000"],"minimize":["area"],"maximize":[],"map":null,"parameters":{"w":{"low":1e-6,"high":0.0002,"log":true},"l":{"low":2e-7,"high":2e-6,"step":2e-7,"start":1e-6},"fingers":{"low":1,"high":16,"step":1},"load":{"values":[600,1200.0]},"flavour":{"categories":["lvt","hvt"]},"trim":{"bits":4},"filter":{"network":{"nodes":4,"max_parts":3,"fixed":["in","0"],"parts":{"C":{"low":1.0,"high":9.0,"terminals":2},"R":{"values":[10,600],"terminals":2}},"seeds":[]}}},"corners":{"cold":{"vdd":1.98},"hot":{"vdd":1.62}},"metrics":{"area":"w * l * fingers"},"method":{"name":"sobol"}}','{"solver":"2.1"}','{"fingers":4}',1.79889324386660480505e+09);
INSERT INTO "revisions" VALUES('every kind µ',2,'{"budget":20,"seed":1,"replicates":2,"require":["gain >= 1.5"],"minimize":["area"],"maximize":[],"map":null,"parameters":{"w":{"low":1e-6,"high":0.0002,"log":true},"l":{"low":2e-7,"high":2e-6,"step":2e-7,"start":1e-6},"fingers":{"low":1,"high":16,"step":1},"load":{"values":[600,1200.0]},"flavour":{"categories":["lvt","hvt"]},"trim":{"bits":4},"filter":{"network":{"nodes":4,"max_parts":3,"fixed":["in","0"],"parts":{"C":{"low":1.0,"high":9.0,"terminals":2},"R":{"values":[10,600],"terminals":2}},"seeds":[]}}},"corners":{"cold":{"vdd":1.98},"hot":{"vdd":1.62}},"metrics":{"area":"w * l * fingers"},"method":{"name":"sobol"}}','{"solver":"2.1"}','{"fingers":4}',1.79889324426221418381e+09);
CREATE TABLE simscout_format (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "simscout_format" VALUES('3');
CREATE TABLE sources (
	id BIGINT NOT NULL, 
	base TEXT, 
	study TEXT NOT NULL, 
	parameters JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "sources" VALUES(2306798800553542502,'bowls','earlier','["a","b"]',1.7988932136039338112e+09);
INSERT INTO "sources" VALUES(4539557194779629625,'bowls','auto','["a","b"]',1.79889321382924461363e+09);
INSERT INTO "sources" VALUES(840636606463650100,'bowls','cigar','["a","b"]',1.79889323849383163454e+09);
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
	PRIMARY KEY (name)
);
INSERT INTO "studies" VALUES('auto',1,15,0,0,'{"version":2,"state":{"stage":1,"inner":{"course":{"first":0,"anchor":[]},"settings":{"shape":[2,10],"data":"kuB+Ulip9b+pZWp5B2gLQBpZBD2w3vc/zoEdlq5T3r/hF4zJ86DEv/23rEHtlOM/AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA0CMomR7DIkD+LX8/Oczov/hToBTGXdI/fRcZfqCOuT8NRQYG+zXmvyTd1pFkZ50/jsChABHe3z8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABUR1t6JTvgvw=="}},"heavy":true},"done":"","estimates":{}}','',4539557194779629625,0,0,3328267277700212656,'',0.0);
INSERT INTO "studies" VALUES('nsga2',1,10,0,0,'{"version":1,"state":{"seeded":0,"members":[1,7,5,4],"pool":5566853812716575581,"sobol":{"scramble":6339952284426628296,"next":4,"given":4},"stalled":0,"bookmark":{"rows":8,"pending":[]}},"done":"","estimates":{}}','',0,0,0,3096739688212214179,'',0.0);
INSERT INTO "studies" VALUES('dispatch',1,19,0,0,'{"version":1,"state":{"stage":1,"inner":{"search":{"centre":14,"radius":0.32955000000000007,"bookmark":{"rows":15,"pending":[]},"has_moved":true},"sampled":0,"scramble":6231979837286869155},"heavy":true},"done":"","estimates":{}}','',0,0,0,2762903673403573870,'',0.0);
INSERT INTO "studies" VALUES('cigar',1,10,0,0,'{"version":1,"state":{"generation":2,"members":[0,7,1,6],"seeded":0,"due":0,"injected":[8],"used":[3,4],"bookmark":{"rows":8,"pending":[]}},"done":"","estimates":{}}','',840636606463650100,0,0,2514166128477457912,'',0.0);
INSERT INTO "studies" VALUES('rrcf',1,8,0,0,'{"version":1,"state":{"kept":[1,2,5,3,6,0,4],"seen":7,"waiting":{"shape":[2,2],"data":"VZV4xAUS7z9AuKTS1HGRP/inpnt2d8Q/aBG55ASR4T8="}},"done":"","estimates":{}}','',0,0,0,1487192853988563468,'',0.0);
INSERT INTO "studies" VALUES('map',1,16,0,0,'{"version":2,"state":{"stage":2,"inner":{"classes":["True","False"],"warm":{"0 against [1]: settings":{"shape":[7],"data":"Mhweafh/1j4GSPON2WSuvxx+szzVRX4/x5bG1N8jlb/HlsbU3yOVP/TCar2jT9E/r0zqJ7M1zT8="},"0 against [1]: sites":{"shape":[3,13],"data":"AAAAAAAAAAAAAAAAAADwPwAAAAAAAABAAAAAAAAACEAAAAAAAAAQQAAAAAAAABRAAAAAAAAAGEAAAAAAAAAcQAAAAAAAACBAAAAAAAAAIkAAAAAAAAAkQAAAAAAAACZAAAAAAAAAKEDmFIDngPLeP2eWJlvSR9k/0m+Bg4oC9j+R0d5PU/ryvyekjwkWqOU/tH18UNACz79Du2sZ8w73P4OK9FzTM/S/KWfoRwugzb+RdW7OQQvSP6uEjBRUPNy/iCJaysMbzr8PE9E7VRTGPwWNdKH1C7g/AE78CBe4sD/+VAvyUsQAQGnqb1UUMgVArFRX4ixz1D+bGnVQC++XP8mGo+QmGgtAYHOR0U4KBUAIUbbv2bWSP6mzLPQfPpw/tUc3Zo8Sxj/Ue0xNlLGRP1V3vF5BuIQ/"},"limit 0":{"shape":[7],"data":"sIagRUZTk7/m3dSuYVfcP6+If0n3YL8/4qS9V1qMtr/jpL1XWoy2P3u7WPke29E/9msS5dFzxL8="}}},"heavy":true},"done":"","estimates":{"error":0.048349870212648687,"boundary_error":0.0016256243650668578}}','',0,0,0,2311796498774906064,'',0.0);
INSERT INTO "studies" VALUES('stopped',1,0,0,0,'{}','',0,0,0,3036103202828939692,'stopped',0.0);
INSERT INTO "studies" VALUES('broken',1,1,0,0,'{"version":1,"state":{"seed":5566853812716575581,"size":100,"next":1},"done":"","estimates":{}}','no such program',0,0,0,3014877063806612670,'',0.0);
INSERT INTO "studies" VALUES('every kind µ',2,3,7,0,'{"version":1,"state":{"scramble":8101326239948081406,"next":1,"given":1},"done":"","estimates":{}}','',0,3,0,834356260013523615,'paused',0.0);
CREATE TABLE tokens (
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (name), 
	UNIQUE (digest)
);
INSERT INTO "tokens" VALUES('viewer','read-only','ef15479e66afe0ae86f68af368e3640e12577e53e7c6f92964f45773e30b7514',1.79889324381223201752e+09);
INSERT INTO "tokens" VALUES('cluster','worker','509ed3f1bf76d25cf8f74c207765a70a701d5c691d9f895e77e9e56147ceffab',1.79889324382602906228e+09);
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
	PRIMARY KEY (study, id), 
	FOREIGN KEY(study) REFERENCES studies (name)
);
INSERT INTO "trials" VALUES('auto',1,1,'measured','optimizer','','','lab:15660','ae93253e10664a80975348fac65308a9','{"a":0.291479605588,"b":0.729235137563}','{}','{"y":0.00035154459798010686,"z":1.020714743151}',0,15660,30.0,1.79889323097477889061e+09,1.79889323098197603228e+09,'lab','b69ad6ed ',0);
INSERT INTO "trials" VALUES('auto',2,1,'measured','optimizer','','','lab:15660','0596ac7bebb7401c9fd0e33bc0e4cffb','{"a":0.35267791227,"b":0.909268096531}','{}','{"y":0.011923264284906388,"z":1.261946008801}',0,15660,30.0,1.79889323409961605069e+09,1.79889323410826206211e+09,'lab','3843ad2a ',0);
INSERT INTO "trials" VALUES('auto',3,1,'measured','optimizer','','','lab:15660','d56adf31f2b944aa9f605c64feeb17c6','{"a":0.24635785858,"b":0.908062268059}','{}','{"y":0.011883937459811764,"z":1.154420126639}',0,15660,30.0,1.79889323419742608073e+09,1.79889323420046687122e+09,'lab','8ad56a6c ',0);
INSERT INTO "trials" VALUES('auto',4,1,'measured','optimizer','','','lab:15660','e884b19f09724e4dbf91739cee9c56f7','{"a":0.3229345927,"b":0.618199253286}','{}','{"y":0.0005261052442471385,"z":0.941133845986}',0,15660,30.0,1.79889323439584302897e+09,1.79889323439948463443e+09,'lab','c84d7b9f ',0);
INSERT INTO "trials" VALUES('auto',5,1,'measured','optimizer','','','lab:15660','c6cea8b639024407aee9b4e89079c552','{"a":0.2984207671,"b":0.664829503059}','{}','{"y":0.000020158046279378834,"z":0.963250270159}',0,15660,30.0,1.79889323456272816662e+09,1.79889323458062767987e+09,'lab','f22aad0f ',0);
INSERT INTO "trials" VALUES('auto',6,1,'measured','optimizer','','','lab:15660','dd123cb63fef45b4b1442dc2f65862e3','{"a":0.312469319752,"b":0.688316040986}','{}','{"y":0.00021631961544317036,"z":1.000785360738}',0,15660,30.0,1.7988932347308604717e+09,1.79889323473650932306e+09,'lab','19373db5 ',0);
INSERT INTO "trials" VALUES('auto',7,1,'measured','optimizer','','','lab:15660','1ccefaf680e442c2a2f7f6f47999768f','{"a":0.300351536693,"b":0.671434752081}','{}','{"y":0.000026163409404874507,"z":0.9717862887740001}',0,15660,30.0,1.79889323491567492481e+09,1.79889323491873693466e+09,'lab','30686100 ',0);
INSERT INTO "trials" VALUES('auto',8,1,'measured','optimizer','','','lab:15660','25e8b4d3476f408e94768307904380cd','{"a":0.296349184722,"b":0.678725714516}','{}','{"y":0.00005174041007323048,"z":0.975074899238}',0,15660,30.0,1.79889323504300379752e+09,1.79889323505361843104e+09,'lab','922f0fbc ',0);
INSERT INTO "trials" VALUES('auto',9,1,'measured','optimizer','','','lab:15660','8925d2a56df041b4808cc85fb0873b10','{"a":0.298215180743,"b":0.578722523568}','{}','{"y":3.3905451415199094e-6,"z":0.876937704311}',0,15660,30.0,1.79889323517735505103e+09,1.79889323519449782374e+09,'lab','1d1dbb9b ',0);
INSERT INTO "trials" VALUES('auto',10,1,'measured','optimizer','','','lab:15660','b4c0c38227a24419aa68c1a1f7219c91','{"a":0.299132248538,"b":0.60660837682}','{}','{"y":7.548997249674947e-7,"z":0.905740625358}',0,15660,30.0,1.79889323534998297688e+09,1.79889323536072349551e+09,'lab','58ae7522 ',0);
INSERT INTO "trials" VALUES('auto',11,1,'measured','optimizer','','','lab:15660','de296b4a0a654c8ba3ea47e9a1566650','{"a":0.30983528338,"b":0.501279680536}','{}','{"y":0.0001917114964061679,"z":0.811114963916}',0,15660,30.0,1.79889323549497509007e+09,1.79889323550440549852e+09,'lab','af38cdc7 ',0);
INSERT INTO "trials" VALUES('auto',12,1,'measured','optimizer','','','lab:15660','c2482b65b4a942eda3afd65141ebf75a','{"a":0.304766435861,"b":0.555037545313}','{}','{"y":0.000026805867668167643,"z":0.8598039811739999}',0,15660,30.0,1.79889323570786023144e+09,1.79889323571581363683e+09,'lab','c9d45ef4 ',0);
INSERT INTO "trials" VALUES('nsga2',1,1,'measured','nsga2','','','lab:15660','b2e4711bf9f4498d9f44ad02dbbb0c82','{"a":0.363848661073,"b":0.105819983408}','{}','{"y":0.06371707500308135,"z":0.469668644481}',0,15660,30.0,1.79889323576552939416e+09,1.7988932357807505131e+09,'lab','e96dc266 ',0);
INSERT INTO "trials" VALUES('nsga2',2,1,'measured','nsga2','','','lab:15660','5cd88a270b854573a51325ac7d44b1d5','{"a":0.58414715901,"b":0.977010479197}','{}','{"y":0.1009425067199701,"z":1.561157638207}',0,15660,30.0,1.7988932357969734669e+09,1.79889323581243681902e+09,'lab','36ce35d1 ',0);
INSERT INTO "trials" VALUES('nsga2',3,1,'measured','nsga2','','','lab:15660','0262a82446c4473fba0895bbd93723d6','{"a":0.917484597303,"b":0.380695894361}','{}','{"y":0.38360028870920543,"z":1.298180491664}',0,15660,30.0,1.79889323581708335869e+09,1.7988932358404164314e+09,'lab','a68a2830 ',0);
INSERT INTO "trials" VALUES('nsga2',4,1,'measured','nsga2','','','lab:15660','4a9eb14f2be7475796bd96139fb62f5e','{"a":0.134029492736,"b":0.501939184964}','{}','{"y":0.027638675265179657,"z":0.6359686777}',0,15660,30.0,1.79889323584826183325e+09,1.79889323586445236207e+09,'lab','90b28b76 ',0);
INSERT INTO "trials" VALUES('nsga2',5,1,'measured','nsga2','','','lab:15660','d566a3c8b92e419f95f0fc21db3e7de0','{"a":0.58414715901,"b":0.956954558888}','{}','{"y":0.09697458699945628,"z":1.541101717898}',0,15660,30.0,1.79889323596377921103e+09,1.79889323598752093316e+09,'lab','599bd1cb ',0);
INSERT INTO "trials" VALUES('nsga2',6,1,'measured','nsga2','','','lab:15660','95b6c0a4984a45ca83ee29ff8f82daf2','{"a":0.538027255169,"b":0.977010479197}','{}','{"y":0.07685987294980406,"z":1.515037734366}',0,15660,30.0,1.79889323599616408346e+09,1.79889323601240253445e+09,'lab','35546b02 ',0);
INSERT INTO "trials" VALUES('nsga2',7,1,'measured','nsga2','','','lab:15660','69844cac593842188a875be8b6b3e339','{"a":0.364586567526,"b":0.452660007208}','{}','{"y":0.004642708575974607,"z":0.817246574734}',0,15660,30.0,1.79889323603298568726e+09,1.79889323604747605319e+09,'lab','3d4d00eb ',0);
INSERT INTO "trials" VALUES('nsga2',8,1,'measured','nsga2','','','lab:15660','6b74af862e7c46e0a42cef70ee5a8321','{"a":0.36143295417,"b":0.487600826134}','{}','{"y":0.003933615057287118,"z":0.849033780304}',0,15660,30.0,1.79889323606179857249e+09,1.79889323608318448064e+09,'lab','6e000167 ',0);
INSERT INTO "trials" VALUES('nsga2',9,1,'measured','nsga2','','','lab:15660','5a5402786ff14d93a63a31278e051267','{"a":0.582000179526,"b":0.977010479197}','{}','{"y":0.0997269999992121,"z":1.559010658723}',0,15660,30.0,1.79889323610024833683e+09,1.79889323612055397031e+09,'lab','da295b90 ',0);
INSERT INTO "trials" VALUES('nsga2',10,1,'measured','nsga2','','','lab:15660','3773a073c5ad4844957c52d868b673f8','{"a":0.584197624998,"b":1.0}','{}','{"y":0.10636829005450385,"z":1.584197624998}',0,15660,30.0,1.79889323613457393648e+09,1.79889323615184664731e+09,'lab','0578b78b ',0);
INSERT INTO "trials" VALUES('dispatch',1,1,'measured','nsga2','','','lab:15660','6899b1c8f8b94350ad84fec4fdb8fb22','{"a":0.861381026916,"b":0.136523824185}','{}','{"y":0.3612920646040635,"z":0.997904851101}',0,15660,30.0,1.79889323622664213178e+09,1.79889323624850749972e+09,'lab','c738970f ',0);
INSERT INTO "trials" VALUES('dispatch',2,1,'measured','nsga2','','','lab:15660','20e5a83d033b4acdabf4cac834d43bb0','{"a":0.167929728515,"b":0.533156259917}','{}','{"y":0.017462520398945833,"z":0.701085988432}',0,15660,30.0,1.79889323625454354291e+09,1.79889323629558134081e+09,'lab','6bd62d35 ',0);
INSERT INTO "trials" VALUES('dispatch',3,1,'measured','nsga2','','','lab:15660','2cf7f18409784e27b62c7c4fbc4dbba1','{"a":0.437131277286,"b":0.445111742243}','{}','{"y":0.01938052517754862,"z":0.882243019529}',0,15660,30.0,1.79889323632025337216e+09,1.79889323633630824087e+09,'lab','36936784 ',0);
INSERT INTO "trials" VALUES('dispatch',4,1,'measured','nsga2','','','lab:15660','06ae8f22f2cf4e23984271fe835efe19','{"a":0.600003422238,"b":0.857376326807}','{}','{"y":0.09439013191175104,"z":1.457379749045}',0,15660,30.0,1.79889323636103868478e+09,1.79889323638056898113e+09,'lab','454adb75 ',0);
INSERT INTO "trials" VALUES('dispatch',5,1,'measured','nsga2','','','lab:15660','b4f87c1606194b41b1fda26bd92e64cb','{"a":0.636052616872,"b":0.353217939846}','{}','{"y":0.11664034002748527,"z":0.989270556718}',0,15660,30.0,1.79889323640100955961e+09,1.79889323641443920134e+09,'lab','6ad2cf4f ',0);
INSERT INTO "trials" VALUES('dispatch',6,1,'measured','nsga2','','','lab:15660','e7ee3bc010e74397b067a19df7913d49','{"a":0.437995633212,"b":0.483877082161}','{}','{"y":0.01922462739011937,"z":0.921872715373}',0,15660,30.0,1.79889323643272209165e+09,1.79889323644867300984e+09,'lab','1c634128 ',0);
INSERT INTO "trials" VALUES('dispatch',7,1,'measured','nsga2','','','lab:15660','9233503f6f1945f4bfd6202006c3d295','{"a":0.595461749704,"b":0.518817901087}','{}','{"y":0.08734108066579752,"z":1.114279650791}',0,15660,30.0,1.79889323646733641625e+09,1.79889323647464466097e+09,'lab','83c3b627 ',0);
INSERT INTO "trials" VALUES('dispatch',8,1,'measured','nsga2','','','lab:15660','af1e69e5aca641b99af3694cd0e230c8','{"a":0.592421377946,"b":0.445111742243}','{}','{"y":0.08608580024729619,"z":1.037533120189}',0,15660,30.0,1.79889323648477721215e+09,1.79889323650071597101e+09,'lab','37be1819 ',0);
INSERT INTO "trials" VALUES('dispatch',9,1,'measured','nsga2','','','lab:15660','ac425bef37af4348bec31b41892b9e5b','{"a":0.167456938588,"b":0.892237444035}','{}','{"y":0.024861288343179272,"z":1.059694382623}',0,15660,30.0,1.79889323651286220547e+09,1.79889323651826787001e+09,'lab','f53d2d0a ',0);
INSERT INTO "trials" VALUES('dispatch',10,1,'measured','nsga2','','','lab:15660','98c9402f38ce40dca4e0e4fdf49652b6','{"a":0.252418632,"b":0.533156259917}','{}','{"y":0.0022839503695756534,"z":0.785574891917}',0,15660,30.0,1798893236.53582,1.79889323655230832102e+09,'lab','1d23dd8b ',0);
INSERT INTO "trials" VALUES('dispatch',11,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:15660','3a69dfba019e4e72859d44eff0175ada','{"a":0.251715361431,"b":0.533817327623}','{}','{"y":0.002350592001797456,"z":0.785532689054}',0,15660,30.0,1.79889323771009445188e+09,1.79889323772856235504e+09,'lab','6b8ba847 ',0);
INSERT INTO "trials" VALUES('dispatch',12,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:15660','b8fbb7323301418fb85297b52dd21901','{"a":0.252322823575,"b":0.533761692608}','{}','{"y":0.0022923634253987795,"z":0.786084516183}',0,15660,30.0,1.79889323787362098694e+09,1.79889323788226604457e+09,'lab','d8bf88c5 ',0);
INSERT INTO "trials" VALUES('dispatch',13,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:15660','6f0b1d5f9c3246e4964145137f4cd04b','{"a":0.267331529657,"b":0.57925746304}','{}','{"y":0.001067414072057398,"z":0.846588992697}',0,15660,30.0,1.79889323803567719459e+09,1.79889323804625773429e+09,'lab','79b3ef1a ',0);
INSERT INTO "trials" VALUES('dispatch',14,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:15660','1e596190f09c4c31a3201bd7db605418','{"a":0.280734174326,"b":0.608285003588}','{}','{"y":0.0003711767505268882,"z":0.889019177914}',0,15660,30.0,1.79889323819554853437e+09,1.79889323821674346919e+09,'lab','6c82f3d0 ',0);
INSERT INTO "trials" VALUES('dispatch',15,1,'measured','nn-milp: nearest miss, as the MILP is infeasible','','','lab:15660','ba590e9fc1c04c609231af4b6de068d8','{"a":0.297691373975,"b":0.648217067983}','{}','{"y":0.000010734847385063529,"z":0.9459084419580001}',0,15660,30.0,1.79889323837969589232e+09,1.79889323838875484461e+09,'lab','abb98360 ',0);
INSERT INTO "trials" VALUES('dispatch',16,1,'measured','nn-milp','','','lab:15660','bbde13c3749a402aa57daf750835f6e4','{"a":0.441142216027,"b":0.749038435893}','{}','{"y":0.02041451831872904,"z":1.19018065192}',0,15660,30.0,1.7988932384617946148e+09,1.7988932384702715874e+09,'lab','4270d53b ',0);
INSERT INTO "trials" VALUES('cigar',1,1,'measured','cigar: case','','','lab:15660','154c95f74164432b8a10ddb4039d549e','{"a":0.299132248538,"b":0.60660837682}','{}','{"y":7.548997249674947e-7,"z":0.905740625358}',0,15660,30.0,1.79889323851749014849e+09,1.79889323855975747108e+09,'lab','57435d82 ',0);
INSERT INTO "trials" VALUES('cigar',2,1,'measured','cigar','','','lab:15660','baff65be8b784f3a8a454c05af5f6001','{"a":0.183586360399,"b":0.460832206799}','{}','{"y":0.013927242307058961,"z":0.6444185671980001}',0,15660,30.0,1.79889323858159852031e+09,1.79889323860632634167e+09,'lab','0642b3b5 ',0);
INSERT INTO "trials" VALUES('cigar',3,1,'measured','cigar','','','lab:15660','2fddaf5ffc8248898452a0e6693c2caa','{"a":0.878347550937,"b":0.027642358575}','{}','{"y":0.441803240025983,"z":0.905989909512}',0,15660,30.0,1.79889323861667752265e+09,1.79889323864346623417e+09,'lab','a3b64e19 ',0);
INSERT INTO "trials" VALUES('cigar',4,1,'measured','cigar','','','lab:15660','387bc9e134d4449c9e55bee8f9472e94','{"a":0.8361354456,"b":0.207281963775}','{}','{"y":0.3112273242056693,"z":1.043417409375}',0,15660,30.0,1.79889323865431022646e+09,1.79889323867549443241e+09,'lab','8d40b214 ',0);
INSERT INTO "trials" VALUES('cigar',5,1,'measured','cigar','','','lab:15660','cc90b1a9b4834f478d6a920e7319e4cd','{"a":0.909892627086,"b":0.549761874777}','{}','{"y":0.37197538648973233,"z":1.459654501863}',0,15660,30.0,1.79889323869398212434e+09,1.79889323870716500274e+09,'lab','55945295 ',0);
INSERT INTO "trials" VALUES('cigar',6,1,'measured','cigar','','','lab:15660','cdc17808f2fd47d8bb471faf35463880','{"a":0.834604802695,"b":0.594812023334}','{}','{"y":0.2858022957889827,"z":1.429416826029}',0,15660,30.0,1.79889323873321294779e+09,1.79889323875658321385e+09,'lab','f6de3507 ',0);
INSERT INTO "trials" VALUES('cigar',7,1,'measured','cigar','','','lab:15660','b35597b898444ae3a76df2387ac50f20','{"a":0.180279177167,"b":0.184654127012}','{}','{"y":0.04409353257032579,"z":0.36493330417900005}',0,15660,30.0,1.79889323877722311019e+09,1.79889323879174423213e+09,'lab','eaf306d1 ',0);
INSERT INTO "trials" VALUES('cigar',8,1,'measured','cigar','','','lab:15660','dba2b685b41645908b58261d65e8c159','{"a":0.183586360399,"b":0.511565327943}','{}','{"y":0.013613298696338708,"z":0.695151688342}',0,15660,30.0,1.79889323880839896202e+09,1.79889323882199883455e+09,'lab','97e8b9bf ',0);
INSERT INTO "trials" VALUES('cigar',9,1,'measured','cigar: case','','','lab:15660','015e5a79d406438eb4772d7403c24418','{"a":0.298215180743,"b":0.578722523568}','{}','{"y":3.3905451415199094e-6,"z":0.876937704311}',0,15660,30.0,1798893238.83838,1.79889323885589313511e+09,'lab','f9d1f06e ',0);
INSERT INTO "trials" VALUES('cigar',10,1,'measured','cigar','','','lab:15660','0d32189397d845edae2a802dcac212fe','{"a":0.212325805582,"b":0.587399696956}','{}','{"y":0.007686789574007754,"z":0.799725502538}',0,15660,30.0,1.79889323887899565696e+09,1.79889323889434576031e+09,'lab','9b8f8b15 ',0);
INSERT INTO "trials" VALUES('rrcf',1,1,'measured','rrcf warm-up','','','lab:15660','e9f164ebd3b94a62aebf96b63202023a','{"a":0.603559499766,"b":0.687379004023}','{}','{"y":0.09220666450274598,"z":1.290938503789}',0,15660,30.0,1.7988932389451258182e+09,1.79889323896047520641e+09,'lab','f3c95c35 ',0);
INSERT INTO "trials" VALUES('rrcf',2,1,'measured','rrcf warm-up','','','lab:15660','e73767833ec34550a24a704360d92ce6','{"a":0.183586360399,"b":0.460832206799}','{}','{"y":0.013927242307058961,"z":0.6444185671980001}',0,15660,30.0,1.79889323896199417119e+09,1.79889323898180317879e+09,'lab','e24d8870 ',0);
INSERT INTO "trials" VALUES('rrcf',3,1,'measured','rrcf warm-up','','','lab:15660','d7608a7a342a4b8aa16223a23b79319a','{"a":0.878347550937,"b":0.027642358575}','{}','{"y":0.441803240025983,"z":0.905989909512}',0,15660,30.0,1.79889323899340772628e+09,1.79889323900479340548e+09,'lab','4fad64da ',0);
INSERT INTO "trials" VALUES('rrcf',4,1,'measured','rrcf warm-up','','','lab:15660','5556d3b357ae45abadcc9fbf69013c7c','{"a":0.8361354456,"b":0.207281963775}','{}','{"y":0.3112273242056693,"z":1.043417409375}',0,15660,30.0,1.79889323901326966285e+09,1.79889323902271389956e+09,'lab','1a0733e0 ',0);
INSERT INTO "trials" VALUES('rrcf',5,1,'measured','rrcf','','','lab:15660','8f8cec0b08e3415cb008611a93789606','{"a":0.620396667573,"b":0.671330559956}','{}','{"y":0.10267991283230818,"z":1.291727227529}',0,15660,30.0,1.79889323905306196217e+09,1.79889323905871033673e+09,'lab','b1f3eb54 ',0);
INSERT INTO "trials" VALUES('rrcf',6,1,'measured','rrcf','','','lab:15660','b43700f8b6014454bc2937fe4cbc34eb','{"a":0.226947461816,"b":0.507617499292}','{}','{"y":0.005409511476629713,"z":0.734564961108}',0,15660,30.0,1.79889323906703448288e+09,1.79889323906809353833e+09,'lab','59fe4844 ',0);
INSERT INTO "trials" VALUES('rrcf',7,1,'measured','rrcf','','','lab:15660','ceda71b151ea4630ae8e90db25f39873','{"a":0.798385306848,"b":0.075295341359}','{}','{"y":0.3241862516333819,"z":0.873680648207}',0,15660,30.0,1.79889323907357406612e+09,1.79889323909248423577e+09,'lab','8cc37075 ',0);
INSERT INTO "trials" VALUES('rrcf',8,1,'measured','rrcf','','','lab:15660','46aabe228aac44c98cd49c1813292d48','{"a":0.1529672586,"b":0.49046758828}','{}','{"y":0.021762563431838716,"z":0.64343484688}',0,15660,30.0,1.79889323913149356843e+09,1.79889323914158105852e+09,'lab','5a266f89 ',0);
INSERT INTO "trials" VALUES('map',1,1,'measured','first design','','','lab:15660','1e389f3677294d1683be074398f84e60','{"a":0.480452830344,"b":0.661830626102}','{}','{"y":0.03257783950943571,"z":1.142283456446}',0,15660,30.0,1.79889323919052171712e+09,1.79889323922815752036e+09,'lab','049842df ',0);
INSERT INTO "trials" VALUES('map',2,1,'measured','first design','','','lab:15660','cccefede128541bb84d0b02b635d3051','{"a":0.842511618098,"b":0.077436288584}','{}','{"y":0.36888762761480176,"z":0.919947906682}',0,15660,30.0,1.79889323923739981652e+09,1.79889323925353431703e+09,'lab','915d14be ',0);
INSERT INTO "trials" VALUES('map',3,1,'measured','first design','','','lab:15660','bf1f2bce9456479fb4e8b1bd0eaa949a','{"a":0.739523021928,"b":0.779646310797}','{}','{"y":0.19422202022982535,"z":1.519169332725}',0,15660,30.0,1.79889323926885962489e+09,1.79889323928060913086e+09,'lab','2d5d2a55 ',0);
INSERT INTO "trials" VALUES('map',4,1,'measured','first design','','','lab:15660','42600c0b8032423fbc059d23843ae14f','{"a":0.07796112024,"b":0.44362712046}','{}','{"y":0.04989918777879388,"z":0.5215882407}',0,15660,30.0,1.79889323929187893869e+09,1.79889323931146740916e+09,'lab','511be868 ',0);
INSERT INTO "trials" VALUES('map',5,1,'measured','first design','','','lab:15660','8a414e4b68604338a645b19d2ae6f930','{"a":0.217119992314,"b":0.935463036701}','{}','{"y":0.0195333229540102,"z":1.1525830290149999}',0,15660,30.0,1.79889323933541822432e+09,1.79889323934316968916e+09,'lab','ed8db219 ',0);
INSERT INTO "trials" VALUES('map',6,1,'measured','first design','','','lab:15660','6ea1706a9730479992d17c86181ef091','{"a":0.546183683458,"b":0.320240784291}','{}','{"y":0.06673185047070877,"z":0.866424467749}',0,15660,30.0,1.79889323936746859549e+09,1.79889323937443017958e+09,'lab','198c563f ',0);
INSERT INTO "trials" VALUES('map',7,1,'measured','first design','','','lab:15660','3a1126a2fd3142659871bc303958a2c8','{"a":0.892905114611,"b":0.520614621175}','{}','{"y":0.35157619061951506,"z":1.413519735786}',0,15660,30.0,1.79889323938287568095e+09,1.79889323940132761004e+09,'lab','10dd4b83 ',0);
INSERT INTO "trials" VALUES('map',8,1,'measured','first design','','','lab:15660','a1bc61719cc646a781e339ce178e8f75','{"a":0.282994115545,"b":0.171762617479}','{}','{"y":0.03392008569171052,"z":0.454756733024}',0,15660,30.0,1.79889323941846776015e+09,1.79889323943238782881e+09,'lab','54fc0499 ',0);
INSERT INTO "trials" VALUES('map',9,1,'measured','refinement','','','lab:15660','8b3f3845d8244a789db69597344dba97','{"a":0.113436559793,"b":0.760609533545}','{}','{"y":0.03547132103172851,"z":0.8740460933380001}',0,15660,30.0,1.79889324277958774565e+09,1.79889324279061532021e+09,'lab','46585f29 ',0);
INSERT INTO "trials" VALUES('map',10,1,'measured','refinement','','','lab:15660','3d5bb2ec5c2b461da940b1708301f30a','{"a":0.037135848459,"b":0.865659976229}','{}','{"y":0.07407842426263403,"z":0.902795824688}',0,15660,30.0,1.79889324296411633489e+09,1.79889324296785616877e+09,'lab','aa4b9ff7 ',0);
INSERT INTO "trials" VALUES('map',11,1,'measured','refinement','','','lab:15660','1c902b8aab574ebdbc94cc952f7a1862','{"a":0.321130398773,"b":0.578289604411}','{}','{"y":0.0004467159149050556,"z":0.899420003184}',0,15660,30.0,1.79889324304357600212e+09,1.79889324305515050893e+09,'lab','b5328d53 ',0);
INSERT INTO "trials" VALUES('map',12,1,'measured','refinement','','','lab:15660','048e572991714b34946a78f36b89d81d','{"a":0.731402681023,"b":0.030497789904}','{}','{"y":0.29130001714105114,"z":0.761900470927}',0,15660,30.0,1.79889324315567708011e+09,1.79889324316802668574e+09,'lab','75b19e24 ',0);
INSERT INTO "trials" VALUES('map',13,1,'measured','refinement','','','lab:15660','749d3742c9d1436fb7a7591fc27c0e78','{"a":0.669490479007,"b":0.233241294418}','{}','{"y":0.1546166782639094,"z":0.902731773425}',0,15660,30.0,1.79889324331773710254e+09,1.7988932433235380649e+09,'lab','c5c3de6f ',0);
INSERT INTO "trials" VALUES('map',14,1,'measured','refinement','','','lab:15660','bbdaec3517c04a698ce2f01e21076a61','{"a":0.478604617268,"b":0.934610398076}','{}','{"y":0.044435573141060516,"z":1.413215015344}',0,15660,30.0,1.79889324341556572917e+09,1.79889324342883944515e+09,'lab','85b8f7e0 ',0);
INSERT INTO "trials" VALUES('broken',1,1,'queued','lhs','','','lab:15660','','{"a":0.296609874127,"b":0.757752631839}','{}','{}',0,15660,30.0,1798893243.77324,NULL,'lab','1a44115c ',0);
INSERT INTO "trials" VALUES('every kind µ',1,1,'measured','sobol','','','lab:15660','7f927e671aa2442b8086033965110f81','{"w":4.684928366027e-6,"l":1.6e-6,"fingers":1,"load":1200.0,"flavour":"hvt","trim":"1011","filter":"C(in 0)=8.600812755525; R(n1 0)=600"}','{}','{"cold.gain":2.5,"cold.mode":"fast","cold.stable":true,"hot.gain":2,"hot.pm":null}',0,15660,30.0,1.79889324392222332959e+09,1.79889324393752932551e+09,'lab','224956a8 ',0);
INSERT INTO "trials" VALUES('every kind µ',2,1,'measured','sobol','','','lab:15660','7f927e671aa2442b8086033965110f81','{"w":0.00003396145482399,"l":8e-7,"fingers":11,"load":600,"flavour":"lvt","trim":"0100","filter":"C(in in)=2.457674704492; C(in 0)=5"}','{"w":0.00002}','{"cold.gain":2.5,"cold.mode":"fast","cold.stable":true,"hot.gain":2,"hot.pm":null}',0,15660,30.0,1.79889324392223310476e+09,1.7988932439595289231e+09,'lab','224956a8 ',0);
INSERT INTO "trials" VALUES('every kind µ',3,1,'failed','sobol','diverged','step too small
at t = 1e-9','lab:15660','7f927e671aa2442b8086033965110f81','{"w":0.0001309704618113,"l":2e-6,"fingers":5,"load":1200.0,"flavour":"lvt","trim":"0000","filter":"R(in 0)=600; C(n1 0)=8.634896710515"}','{}','{}',0,15660,30.0,1.79889324392223620414e+09,1.7988932439676172734e+09,'lab','224956a8 ',0);
INSERT INTO "trials" VALUES('every kind µ',4,1,'withdrawn','sobol','withdrawn by hand','','lab:15660','7f927e671aa2442b8086033965110f81','{"w":1.262344636153e-6,"l":4e-7,"fingers":15,"load":600,"flavour":"hvt","trim":"1111","filter":"R(in n1)=600; C(in 0)=5"}','{}','{"cold.gain":2.5,"cold.mode":"fast","cold.stable":true,"hot.gain":2,"hot.pm":null}',0,15660,30.0,1.79889324392223834987e+09,1.79889324393770289427e+09,'lab','224956a8 ',0);
INSERT INTO "trials" VALUES('every kind µ',5,1,'lost','sobol','its host went away','','lab:15660','','{"w":0.0001248422101507,"l":4e-7,"fingers":5,"load":600,"flavour":"hvt","trim":"0100","filter":"R(in n1)=10; R(in 0)=10"}','{}','{}',5,15660,30.0,1.79889324419472384454e+09,NULL,'lab','8b476c52 c59fdbc7 72840443 99265741 d2450489 ',0);
INSERT INTO "trials" VALUES('every kind µ',6,1,'measured','imported','','','','','{"w":1,"l":1.6e-6,"fingers":1,"load":1200.0,"flavour":"hvt","trim":"1011","filter":"C(in 0)=8.600812755525; R(n1 0)=600"}','{}','{"cold.gain":2.5,"cold.mode":"fast","cold.stable":true,"hot.gain":2}',0,0,0.0,NULL,1.79889324423133444789e+09,'','',0);
INSERT INTO "trials" VALUES('every kind µ',7,1,'failed','imported','did not converge','','','','{"w":0.00003,"l":1.6e-6,"fingers":1,"load":1200.0,"flavour":"hvt","trim":"1011","filter":"C(in 0)=8.600812755525; R(n1 0)=600"}','{}','{}',0,0,0.0,NULL,1.79889324423133444789e+09,'','',0);
INSERT INTO "trials" VALUES('every kind µ',8,2,'running','sobol','','','lab:ask','a687f11545cb4242bcadf0ccea5325ee','{"w":8.733302891104e-6,"l":2e-6,"fingers":7,"load":600,"flavour":"hvt","trim":"1011","filter":"C(in in)=5.385961540043; C(in 0)=5"}','{}','{}',0,0,10000000.0,1.79889324432385897638e+09,NULL,'','f11d64db ',0);
INSERT INTO "trials" VALUES('every kind µ',9,2,'queued','by hand','','','','','{"w":0.00005,"l":1.6e-6,"fingers":1,"load":1200.0,"flavour":"hvt","trim":"1011","filter":"C(in 0)=8.600812755525; R(n1 0)=600"}','{}','{}',0,0,0.0,NULL,NULL,'','',0);
CREATE TABLE views (
	study TEXT NOT NULL, 
	source BIGINT NOT NULL, 
	last BIGINT NOT NULL, 
	PRIMARY KEY (study, source), 
	FOREIGN KEY(study) REFERENCES studies (name), 
	FOREIGN KEY(source) REFERENCES sources (id)
);
INSERT INTO "views" VALUES('auto',2306798800553542502,6);
INSERT INTO "views" VALUES('cigar',2306798800553542502,6);
INSERT INTO "views" VALUES('cigar',4539557194779629625,12);
CREATE INDEX ix_sources_base ON sources (base);
CREATE INDEX ix_trials_by_version ON trials (study, version) WHERE version > 0;
CREATE INDEX ix_kept_trials_by_kind ON kept_trials (source, is_case, number);
CREATE INDEX ix_views_source ON views (source);
COMMIT;
