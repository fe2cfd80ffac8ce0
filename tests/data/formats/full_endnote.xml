<?xml version="1.0" encoding="UTF-8"?>
<xml><records><record>
<rec-number>7</rec-number><ref-type name="Journal Article">17</ref-type>
<contributors><authors><author>Quillfeather, Orla</author><author>Lantern Study Group</author></authors></contributors>
<titles><title><style face="normal">Lantern walks and sleep in naïve beekeepers</style></title>
<secondary-title>Journal of Invented Trials</secondary-title></titles>
<pages>101-9</pages><volume>12</volume><number>3</number>
<keywords><keyword>lanterns</keyword></keywords><dates><year>2019</year></dates>
<accession-num>99000001</accession-num>
<abstract>BACKGROUND: Little is known.&#xD;RESULTS: Sleep rose (p &lt; 0.05) in 10³ nights.</abstract>
<work-type>Randomized Controlled Trial</work-type>
<electronic-resource-num>10.5555/lantern.2019.001</electronic-resource-num>
<remote-database-provider>NLM</remote-database-provider><language>eng</language>
</record></records></xml>
