<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc><titleStmt><title level="a" type="main">An invented paper</title></titleStmt></fileDesc>
    <profileDesc><abstract><div><p>This text is invented.</p></div></abstract></profileDesc>
  </teiHeader>
  <text>
    <body>
      <div><head n="1">Introduction</head><p><s>Our naïve cache forgets on purpose.</s><s>See Figure <ref type="figure">1</ref>.</s></p></div>
      <div><head n="2">Experiments</head><p>Table 1 lists the hit rates.</p></div>
      <figure type="table"><head>Table 1:</head><figDesc>Hit rates.</figDesc></figure>
    </body>
    <back>
      <div type="references"><listBibl><biblStruct>
        <analytic><title level="a">An invented survey of caches</title></analytic>
        <monogr><title level="j">Invented Journal</title><imprint><date when="2019-05"/></imprint></monogr>
      </biblStruct></listBibl></div>
    </back>
  </text>
</TEI>
