// Prints a whole HPROF file of a dozen objects, with ids of 4 or 8 bytes as the argument says. The
// objects touch, as on a JVM with references of 4 bytes and headers of 12.
const idSize = Number(process.argv[2]);
const number = (size) => (value) => Buffer.from(value.toString(16).padStart(2 * size, '0'), 'hex');
const [u1, u2, u4, id] = [1, 2, 4, idSize].map(number);
const join = (...parts) => Buffer.concat(parts.flat(Infinity));
const record = (tag, ...body) => [u1(tag), u4(0), u4(join(body).length), body];
const [OBJECT, BYTE, INT] = [2, 8, 10];

const names = ['java/lang/Object', 'java/lang/Class', 'java/lang/String', 'Node', '[LNode;', '[B',
	'value', 'coder', 'next', 'label', 'all', 'rank'];
const name = (text) => id(names.indexOf(text) + 1);
const classes = names.slice(0, 6);
const classId = (text) => id(0x1000 + 0x40 * classes.indexOf(text));
const classDump = (text, statics, fields) => [u1(0x20), classId(text), u4(0),
	text === classes[0] ? id(0) : classId(classes[0]), Array(5).fill(id(0)), u4(0), u2(0),
	u2(statics.length), statics, u2(fields.length), fields.map(([n, type]) => [name(n), u1(type)])];
const instance = (at, text, ...values) =>
	[u1(0x21), id(at), u4(0), classId(text), u4(join(values).length), values];

process.stdout.write(join(
	Buffer.from('JAVA PROFILE 1.0.2\0'), u4(idSize), u4(0), u4(0),
	names.map((text) => record(0x01, name(text), Buffer.from(text))),
	classes.map((text, i) => record(0x02, u4(i), classId(text), u4(0), name(text))),
	record(0x1c,
		classDump('java/lang/Object', [], []),
		classDump('java/lang/Class', [], []),
		classDump('java/lang/String', [], [['value', OBJECT], ['coder', BYTE], ['rank', INT]]),
		classDump('Node', [[name('all'), u1(OBJECT), id(0x2048)]],
			[['next', OBJECT], ['label', OBJECT], ['rank', INT]]),
		classDump('[LNode;', [], []),
		classDump('[B', [], []),
		instance(0x2000, 'Node', id(0x2018), id(0), u4(1)),
		instance(0x2018, 'Node', id(0), id(0x2030), u4(2))),
	record(0x1c,
		instance(0x2030, 'java/lang/String', id(0x2060), u1(0), u4(0)),
		[u1(0x22), id(0x2048), u4(0), u4(2), classId('[LNode;'), id(0), id(0x2000)],
		[u1(0x23), id(0x2060), u4(0), u4(5), u1(BYTE), Buffer.from('hello')],
		instance(0x2078, 'Node', id(0x2018), id(0x9999990), u4(3)),
		classes.map((text) => [u1(0x05), classId(text)])),
	record(0x2c)));
